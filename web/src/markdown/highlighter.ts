import { tagHighlighter, tags } from '@lezer/highlight'

/** The classes are coloured in markdown.css. */
export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.tagName], class: 'code-keyword' },
  { tag: [tags.string, tags.regexp, tags.attributeValue, tags.inserted], class: 'code-string' },
  { tag: [tags.number, tags.bool, tags.null, tags.atom], class: 'code-constant' },
  { tag: [tags.typeName, tags.className, tags.attributeName], class: 'code-type' },
  {
    tag: [
      tags.function(tags.variableName),
      tags.function(tags.propertyName),
      tags.definition(tags.variableName),
      tags.standard(tags.variableName),
    ],
    class: 'code-name',
  },
  { tag: [tags.comment, tags.documentMeta], class: 'code-comment' },
  { tag: tags.deleted, class: 'code-deleted' },
])
