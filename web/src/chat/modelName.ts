/** A model's id is "{provider}/{name}". */
export const modelName = (id: string) => id.slice(id.indexOf('/') + 1)
