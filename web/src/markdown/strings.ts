import { defineStrings } from '../i18n/language'

export const useStrings = defineStrings(
  {
    copyCode: 'Copy code',
    plainText: 'text',
    table: 'Table',
    diagram: 'Diagram',
    downloadSvg: 'Download as SVG',
    showSource: 'Show source',
    brokenDiagram: 'This diagram could not be drawn.',
    loadImage: 'Load image',
    imageFailed: 'The image did not load. Try again',
    openFile: (path: string) => `Open ${path}`,
    missingFile: 'This file is no longer in the project',
  },
  {
    copyCode: 'Копировать код',
    plainText: 'текст',
    table: 'Таблица',
    diagram: 'Диаграмма',
    downloadSvg: 'Скачать в SVG',
    showSource: 'Показать исходный текст',
    brokenDiagram: 'Эту диаграмму не удалось нарисовать.',
    loadImage: 'Загрузить изображение',
    imageFailed: 'Изображение не загрузилось. Повторить',
    openFile: (path: string) => `Открыть ${path}`,
    missingFile: 'Этого файла больше нет в проекте',
  },
)
