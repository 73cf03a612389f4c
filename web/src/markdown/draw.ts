import mermaid from '@mermaid-js/mermaid-base'

/** The kinds that models write. Each is fetched when first drawn; any other shows as its source. */
const registered = mermaid.registerPlugins([
  { id: 'flowchart', loader: () => import('@mermaid-js/diagram-flowchart') },
  { id: 'sequence', loader: () => import('@mermaid-js/diagram-sequence') },
  { id: 'class', loader: () => import('@mermaid-js/diagram-class') },
  { id: 'state', loader: () => import('@mermaid-js/diagram-state') },
  { id: 'er', loader: () => import('@mermaid-js/diagram-er') },
  { id: 'gantt', loader: () => import('@mermaid-js/diagram-gantt') },
  { id: 'pie', loader: () => import('@mermaid-js/diagram-pie') },
  { id: 'mindmap', loader: () => import('@mermaid-js/diagram-mindmap') },
  { id: 'timeline', loader: () => import('@mermaid-js/diagram-timeline') },
  { id: 'journey', loader: () => import('@mermaid-js/diagram-journey') },
  { id: 'gitGraph', loader: () => import('@mermaid-js/diagram-gitgraph') },
  { id: 'quadrantChart', loader: () => import('@mermaid-js/diagram-quadrant') },
  { id: 'xychart', loader: () => import('@mermaid-js/diagram-xychart') },
  { id: 'sankey', loader: () => import('@mermaid-js/diagram-sankey') },
  { id: 'c4', loader: () => import('@mermaid-js/diagram-c4') },
  { id: 'architecture', loader: () => import('@mermaid-js/diagram-architecture') },
  { id: 'block', loader: () => import('@mermaid-js/diagram-block') },
  { id: 'kanban', loader: () => import('@mermaid-js/diagram-kanban') },
  { id: 'radar', loader: () => import('@mermaid-js/diagram-radar') },
])

export interface Drawing {
  svg: string
  width: number
  height: number
}

/** An image cannot read the page's variables, so these repeat theme.css. */
const COLOURS = {
  light: {
    background: '#fdfdfc',
    fill: '#efeefb',
    border: '#8f8ae4',
    line: '#6f6e6a',
    text: '#1d1c1b',
    soft: '#f4f4f2',
  },
  dark: {
    background: '#18181b',
    fill: '#2b2a42',
    border: '#7b77d6',
    line: '#8f8f99',
    text: '#ececee',
    soft: '#222226',
  },
}

const SERIES = ['#7c77e6', '#35a696', '#e0a03c', '#e06c8f', '#4f9fdc', '#8db350', '#c77ad6', '#98989f']

function themeVariables(dark: boolean) {
  const { background, fill, border, line, text, soft } = COLOURS[dark ? 'dark' : 'light']
  return {
    darkMode: dark,
    background,
    fontSize: '14px',
    primaryColor: fill,
    primaryBorderColor: border,
    primaryTextColor: text,
    secondaryColor: soft,
    tertiaryColor: soft,
    lineColor: line,
    textColor: text,
    edgeLabelBackground: background,
    noteBkgColor: soft,
    noteTextColor: text,
    noteBorderColor: line,
    pieStrokeColor: background,
    pieOuterStrokeColor: background,
    pieTitleTextSize: '18px',
    xyChart: { plotColorPalette: SERIES.join() },
    ...Object.fromEntries(SERIES.map((colour, index) => [`pie${index + 1}`, colour])),
  }
}

/** Gives the picture a size and a backdrop, and drops its addresses, which a downloaded copy would otherwise fetch. */
function standalone({ svg, width, height }: Drawing, background: string): string {
  const root = new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement
  for (const element of root.querySelectorAll('[*|href]')) {
    for (const attribute of [...element.attributes]) {
      const remote = attribute.localName === 'href' && !/^(#|data:image\/)/.test(attribute.value)
      if (remote) element.removeAttributeNode(attribute)
    }
  }
  root.setAttribute('width', String(width))
  root.setAttribute('height', String(height))
  root.style.backgroundColor = background
  return new XMLSerializer().serializeToString(root)
}

/** Mermaid lays out without touching the page, so drawing fetches nothing that the source names. */
export async function draw(source: string, dark: boolean): Promise<Drawing> {
  await registered
  const variables = themeVariables(dark)
  const drawing = await mermaid.render('diagram', source, {
    config: {
      securityLevel: 'strict',
      secure: ['themeCSS', 'fontFamily', 'altFontFamily'],
      theme: 'base',
      themeVariables: variables,
      fontFamily: 'Arial, sans-serif',
      output: { cssVariables: false },
    },
  })
  return { svg: standalone(drawing, variables.background), width: drawing.width, height: drawing.height }
}
