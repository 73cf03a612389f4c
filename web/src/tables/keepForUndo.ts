import { type Model, unpacked } from './model'

const CHARACTERS_AT_ONCE = 1_000_000

/** The server takes a deleted column's values out of the rows. If the column comes back, this puts them in again. */
export function keepForUndo({ doc, maps: { columns, rows } }: Model, column: string) {
  const values = new Map([...rows].map(([id, packed]) => [id, unpacked(packed)[column]]))
  const deleted = `${column}.deleted`
  function putBack(ids: string[]) {
    if (columns.get(deleted)) return
    const lacking = ids.filter((id) => values.get(id) && rows.get(id) && !unpacked(rows.get(id))[column])
    while (lacking.length) {
      doc.transact(() => {
        for (let size = 0; size < CHARACTERS_AT_ONCE && lacking.length; ) {
          const id = lacking.pop() ?? ''
          size += rows.set(id, JSON.stringify({ ...unpacked(rows.get(id)), [column]: values.get(id) })).length
        }
      })
    }
  }
  columns.observe(({ keysChanged }) => keysChanged.has(deleted) && putBack([...values.keys()]))
  rows.observe(({ keysChanged, transaction }) => transaction.local || putBack([...keysChanged]))
}
