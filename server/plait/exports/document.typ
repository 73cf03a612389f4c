// Draws the tree in document.json. A document's text reaches Typst only as data, never as markup or code.
#let data = json("document.json")
#let (ink, muted, line-colour, shade) = (rgb("1d1c1b"), rgb("585754"), rgb("d2d1cd"), rgb("f4f4f2"))

#set document(title: data.title)
#set page(paper: "a4", margin: (x: 2.4cm, y: 2.5cm), footer: context if counter(page).final().first() > 1 {
  align(center, text(9pt, muted, counter(page).display()))
})
#set text(11.5pt, ink, font: "Libertinus Serif")
#set par(leading: 0.62em, spacing: 1.05em)
#set list(indent: 0.5em, body-indent: 0.6em, spacing: 0.75em)
#set enum(indent: 0.3em, spacing: 0.75em)
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(22pt)
#show heading.where(level: 2): set text(16pt)
#show heading.where(level: 3): set text(13pt)
#show link: set text(rgb("4540b8"))
#show raw: set text(9pt)
#show math.equation: set block(breakable: true)

#let sides = (left: left, center: center, right: right, l: left, c: center, r: right)

#let term(t) = {
  let parts = ()
  for child in t.children { parts.push(term(child)) }
  let optional(index) = if t.children.at(index).children != () or t.children.at(index).text != "" {
    parts.at(index)
  }
  let glyph = if t.text.clusters().len() == 1 { [#symbol(t.text)] } else { t.text }
  if t.kind in ("variable", "operator") { glyph }
  else if t.kind == "word" { if t.text.len() > 2 or t.text in ("ln", "lg") { math.op(t.text) } else { math.upright(t.text) } }
  else if t.kind in ("number", "text") { math.upright(t.text) }
  else if t.kind == "space" { h(if t.text == "\u{2009}" { 0.2em } else { 1em }) }
  else if t.kind == "fraction" { math.frac(..parts) }
  else if t.kind == "stack" { math.vec(delim: none, ..parts) }
  else if t.kind == "root" { math.root(optional(1), parts.first()) }
  else if t.kind == "scripts" { math.attach(math.scripts(parts.first()), b: optional(1), t: optional(2)) }
  else if t.kind == "limits" {
    let (lower, upper) = t.children.slice(1).map(child => child.text)
    if lower == "⏟" { math.underbrace(parts.first()) }
    else if upper == "⏞" { math.overbrace(parts.first()) }
    else if lower == "―" { math.underline(parts.first()) }
    else { math.attach(math.limits(parts.first()), b: optional(1), t: optional(2)) }
  }
  else if t.kind == "accent" {
    if t.text == "\u{305}" { math.overline(parts.first()) } else { math.accent(parts.first(), t.text) }
  }
  else if t.kind == "fenced" { math.lr(parts.join()) }
  else if t.kind == "table" {
    let rows = t.children.map(row => row.children.map(term))
    if t.text.starts-with("rl") {
      math.mat(delim: none, row-gap: 0.6em, ..rows.map(row => (math.display(row.join($&$)),)))
    } else {
      math.mat(delim: none, column-gap: 1em, align: sides.at(t.text.at(0, default: "c"), default: center), ..rows)
    }
  }
  else { [#parts.join()] }
}

#let checkbox(checked) = box(width: 0.72em, height: 0.72em, baseline: 0.05em, radius: 1.5pt, stroke: 0.6pt + muted,
  if checked { place(curve(stroke: 1pt + ink, curve.move((20%, 52%)), curve.line((42%, 75%)), curve.line((82%, 25%)))) })

// Without these, a long address or identifier runs off the page.
#show regex("[!-~]{41,}"): long => long.text.clusters().chunks(10).map(array.join).join(box())

#let draw(elements) = for e in elements {
  if e.kind == "text" { e.text; continue }
  if e.kind == "list" {
    let items = ()
    for item in e.children { items.push((item.checked, [#draw(item.children)])) }
    let marked((checked, body)) = if checked == none { body } else {
      grid(columns: (auto, 1fr), column-gutter: 0.5em, checkbox(checked), body)
    }
    if e.number != none { enum(start: e.number, ..items.map(marked)) }
    else if items.all(item => item.first() != none) { list(marker: [], body-indent: 0pt, ..items.map(marked)) }
    else { list(..items.map(marked)) }
    continue
  }
  if e.kind == "table" {
    let (head, ..rows) = e.children.map(row => row.children)
    set text(if head.len() > 6 { 8.5pt } else { 10.5pt })
    table(
      columns: head.len(),
      align: head.map(cell => sides.at(cell.align)),
      inset: (x: 0.7em, y: 0.6em),
      stroke: (bottom: 0.5pt + line-colour, rest: none),
      fill: (_, row) => if row == 0 { shade },
      table.header(..head.map(cell => strong([#draw(cell.children)]))),
      ..rows.flatten().map(cell => [#draw(cell.children)]),
    )
    continue
  }
  let inner = [#draw(e.children)]
  if e.kind == "paragraph" { parbreak(); inner; parbreak() }
  else if e.kind == "heading" { [#heading(level: e.number, inner)#label(e.target)] }
  else if e.kind == "quote" {
    block(inset: (left: 1em, y: 0.3em), stroke: (left: 2pt + line-colour), text(muted, inner))
  }
  else if e.kind == "listing" {
    block(width: 100%, fill: shade, inset: 9pt, radius: 4pt, raw(e.text, lang: e.target, block: true))
  }
  else if e.kind == "rule" { line(length: 100%, stroke: 0.5pt + line-colour) }
  else if e.kind == "break" { linebreak() }
  else if e.kind == "strong" { strong(inner) }
  else if e.kind == "emphasis" { emph(inner) }
  else if e.kind == "strike" { strike(inner) }
  else if e.kind == "raised" { super(inner) }
  else if e.kind == "code" { highlight(fill: shade, extent: 1pt, radius: 2pt, raw(e.text)) }
  else if e.kind == "link" {
    if e.target == "" { inner }
    else { link(if e.target.starts-with("#") { label(e.target.slice(1)) } else { e.target }, inner) }
  }
  else if e.kind == "image" {
    let width = data.widths.at(e.target) * 1pt
    box(layout(room => image(e.target, alt: e.text, width: calc.min(width, room.width))))
  }
  else if e.kind == "formula" { math.equation(block: e.align == "center", alt: e.text, term(e.term)) }
}

#draw(data.elements)
