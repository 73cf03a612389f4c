import Papa from 'papaparse'

export interface Table {
  /** Lines above the header, such as a report's title. */
  titles: string[]
  header: string[]
  rows: string[][]
}

/** On a tie the comma loses, because it also turns up inside numbers and sentences. */
const DELIMITERS = ['\t', ';', ',', '|']
const SAMPLED_ROWS = 50
const MOST_TITLES = 10

const isBlank = (cell: string) => !cell.trim()

/** The parser's own guess goes by the average row, which a title or a decimal comma misleads. */
function delimiterOf(text: string): string {
  const agreement = DELIMITERS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(text.slice(0, 2 ** 17), { delimiter, preview: SAMPLED_ROWS })
    const widths = data.map((row) => row.length).filter((width) => width > 1)
    return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length))
  })
  return DELIMITERS[agreement.indexOf(Math.max(...agreement))] ?? ','
}

function tableOf(rows: string[][]): Table {
  const start = Math.max(
    0,
    rows.slice(0, MOST_TITLES).findIndex((row) => !row.slice(1).every(isBlank)),
  )
  const end = rows.findLastIndex((row) => !row.every(isBlank)) + 1
  return {
    titles: rows.slice(0, start).flatMap((row) => row.filter((cell) => !isBlank(cell))),
    header: rows[start] ?? [],
    rows: rows.slice(start + 1, end),
  }
}

export function readCsv(source: string): Table & { misquoted: boolean } {
  // Excel reads and writes a first line that names the delimiter.
  const [lead = '', named] = /^\ufeff?(?:sep=(.)\r?\n)?/.exec(source) ?? []
  const text = source.slice(lead.length).replace(/\r\n?/g, '\n')
  const { data, errors } = Papa.parse<string[]>(text, {
    delimiter: named ?? delimiterOf(text),
    newline: '\n',
  })
  return { ...tableOf(data), misquoted: errors.some(({ type }) => type === 'Quotes') }
}

/** The server reads a workbook as a heading and a Markdown table for each sheet, with nothing escaped but pipes. */
export function readWorkbook(markdown: string): (Table & { name: string })[] {
  return markdown
    .split(/^## /m)
    .slice(1)
    .map((sheet) => {
      const [name = '', ...lines] = sheet.split('\n')
      const rows = lines
        .filter((line) => line.startsWith('| '))
        .toSpliced(1, 1)
        .map((line) =>
          line
            .slice(2, -2)
            .split(' | ')
            .map((cell) => cell.replaceAll('\\|', '|')),
        )
      return { name, ...tableOf(rows) }
    })
}
