#let accent-colour = rgb("#0b5c91")
#let soft = rgb("#5a6068")
#let wash = rgb("#f5f6f8")

#set page(paper: "a4", margin: (x: 20mm, y: 22mm), numbering: "1")
#set text(font: ("Libertinus Serif", "New Computer Modern Math", "DejaVu Sans"), size: 10.5pt)
#set par(leading: 0.62em, spacing: 0.9em)
#set list(spacing: 0.8em)
#show heading.where(level: 1): set text(size: 15pt)
#show heading.where(level: 1): set block(above: 1.8em, below: 0.9em)
#show heading.where(level: 2): set text(size: 12pt, fill: accent-colour)
#show heading.where(level: 2): set block(above: 1.8em, below: 0.8em)
#show heading.where(level: 3): set text(size: 10pt)
#show outline.entry.where(level: 1): set text(weight: "bold")
// A tall formula pushes the lines around it apart.
#show math.equation.where(block: false): set text(top-edge: "bounds", bottom-edge: "bounds")

#let opening(title, authors, subtitle, findings) = {
  block(text(size: 19pt, weight: "bold", title))
  if authors != "" { block(text(size: 11.5pt, authors)) }
  if subtitle != "" { block(text(fill: soft, subtitle)) }
  if findings.len() > 0 {
    block(fill: wash, stroke: (left: 2pt + accent-colour), inset: 11pt, width: 100%, above: 1.4em)[
      #text(size: 9pt, weight: "bold", fill: soft, tracking: 0.06em)[FINDINGS]
      #enum(spacing: 0.95em, ..findings)
    ]
  }
}

#let callout(paragraphs) = block(
  fill: wash, stroke: (left: 2pt + accent-colour), inset: 11pt, width: 100%, above: 1.4em,
  { par(text(size: 12pt, weight: "bold", paragraphs.first())); paragraphs.slice(1).map(par).join() },
)

#let contents = context if counter(page).final().first() > 5 {
  block(breakable: false, above: 1.8em, outline(depth: 1))
}

#let statement(body) = block(stroke: (left: 1.2pt + accent-colour), inset: (left: 9pt, y: 3pt), width: 100%, body)

// Each label shares a line with its text, and so its baseline.
#let labelled(items) = context {
  let indent = calc.max(..items.map(item => measure(item.first()).width)) + 0.8em
  for (label, body) in items {
    block(inset: (left: indent), width: 100%, spacing: 0.8em, {
      set par(spacing: 0.65em)
      h(-indent) + box(width: indent, text(fill: soft, label)) + body
    })
  }
}

// Shrinks what is wider than the line, so that nothing is cut off.
#let fit(body, room) = {
  let width = measure(body).width
  if width > room { scale(room / width * 100%, reflow: true, box(width: width, body)) } else { body }
}

// On one line if it fits, and otherwise broken between its pieces.
#let formula(whole, pieces) = layout(room => {
  if measure(whole).width <= room.width { math.equation(block: true, whole.body) } else {
    set par(leading: 0.9em)
    block(width: 100%, align(center, pieces.map(p => box(fit(p, room.width))).join(h(0.2em) + sym.zws)))
  }
})

// A tall plot floats, or it would leave the page before it half empty.
#let plot(path, width, tall, caption) = {
  let body = block(breakable: false, width: 100%, above: 1.3em, below: 1.3em)[
    #layout(room => align(center, image(path, width: calc.min(width, room.width))))
    #align(center, block(align(left, text(size: 9pt, fill: soft, caption))))
  ]
  if tall { place(bottom, float: true, body) } else { body }
}

#let summary(title, size, columns, aligns, heads, cells, notes) = block(above: 1.2em, below: 1em, {
  if title != none { block(sticky: true, below: 0.6em, text(size: 9.5pt, weight: "bold", title)) }
  if cells.len() > 0 {
    set text(size: size)
    set par(leading: 0.5em)
    set table.cell(breakable: false)
    let body = table(
      columns: columns, align: aligns, inset: (x: 0.45em, y: 0.45em),
      stroke: (_, y) => (top: if y == 1 { 0.5pt } else if y > 1 { 0.3pt + luma(220) }),
      table.header(..heads.map(strong)), ..cells,
    )
    context block(breakable: measure(body, width: 170mm).height > 100mm, stroke: (y: 0.8pt), body)
  }
  if notes.len() > 0 { text(size: 8.5pt, fill: soft, enum(..notes)) }
})

#let aside(body) = block(above: 0.7em, text(size: 8.5pt, fill: soft, par(leading: 0.5em, body)))

#let code(source) = block(fill: wash, inset: 8pt, width: 100%, raw(source, block: true))
