export const extensionOf = (path: string) => path.toLowerCase().split(/[./]/).at(-1) ?? ''

function byExtension<Kind extends string>(table: Record<Kind, string>) {
  const kinds = Object.keys(table) as Kind[]
  return (path: string) => kinds.find((kind) => table[kind].split(' ').includes(extensionOf(path)))
}

/** What a text file shows besides its source. */
export const previewOf = byExtension({
  markdown: 'md markdown mdx',
  html: 'html htm',
  mermaid: 'mmd mermaid',
  svg: 'svg',
  csv: 'csv tsv',
})

/** What shows a file that is not text. */
export const viewerOf = byExtension({
  image: 'png jpg jpeg gif webp avif bmp ico svg',
  pdf: 'pdf',
  audio: 'mp3 wav ogg oga opus m4a aac flac',
  video: 'mp4 m4v webm mov ogv',
  workbook: 'xlsx xlsm',
  document: 'docx pptx epub',
})

export const isMarkdown = (path: string) => previewOf(path) === 'markdown'
export const isProse = (path: string) => isMarkdown(path) || extensionOf(path) === 'txt'
