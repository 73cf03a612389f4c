import { expect, test } from 'vitest'
import { readCsv, readWorkbook } from './tables'

const cells = (text: string) => {
  const { header, rows } = readCsv(text)
  return [header, ...rows].map((row) => row.join('¦'))
}

test.each([
  ['commas', 'a,b\n1,2\n', ['a¦b', '1¦2']],
  ['semicolons with decimal commas', 'item;price\ntea;1,5\nrye;2,25', ['item¦price', 'tea¦1,5', 'rye¦2,25']],
  ['tabs around sentences', 'a, b\tc\n1, 2\t3', ['a, b¦c', '1, 2¦3']],
  ['a byte order mark and mixed line ends', '\ufeff"a",b\r\n1,2\n3,4\r\n', ['a¦b', '1¦2', '3¦4']],
  ['quoted line breaks and quotes', 'a,b\r\n"x\r\ny","say ""hi"""', ['a¦b', 'x\ny¦say "hi"']],
  ['empty rows inside and at the end', 'a;b\n1;2\n\n3;4\n;\n\n', ['a¦b', '1¦2', '', '3¦4']],
  ['a named delimiter', 'sep=;\na,b;c', ['a,b¦c']],
  ['one column', 'name\n007\n008', ['name', '007', '008']],
  ['an unnamed first column', ',a\n0,1', ['¦a', '0¦1']],
])('CSV with %s', (_name, text, expected) => {
  expect(cells(text)).toEqual(expected)
})

test.each(['Sales, 2024\n\nmonth;sum\nMay;3\n', 'Sales, 2024;\n;\nmonth;sum\nMay;3\n'])(
  'a title above the header is set apart in %j',
  (text) => {
    expect(readCsv(text)).toMatchObject({
      titles: ['Sales, 2024'],
      header: ['month', 'sum'],
      rows: [['May', '3']],
    })
  },
)

test('an unclosed quote is reported and its text kept', () => {
  expect(readCsv('a,b\n1,"2\n3,4')).toMatchObject({ misquoted: true, rows: [['1', '2\n3,4']] })
})

test('a workbook keeps its sheets, empty cells and pipes', () => {
  const markdown = '## One\n\n| a | b |\n| --- | --- |\n|  | x \\| y |\n\n## Two\n\n(This sheet is empty.)'
  expect(readWorkbook(markdown)).toMatchObject([
    { name: 'One', header: ['a', 'b'], rows: [['', 'x | y']] },
    { name: 'Two', header: [], rows: [] },
  ])
})
