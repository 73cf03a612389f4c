import { defineStrings } from '../i18n/language'

export const useStrings = defineStrings(
  {
    attach: 'Attach files',
    attachments: 'Attachments',
    dropToAttach: 'Drop to attach',
    tooLarge: (name: string, others: number, limit: string) =>
      `${name}${others ? ` and ${others} more were` : ' was'} left out: a file can have up to ${limit}.`,
    tooManyAttachments: (limit: number) =>
      `A message can have up to ${limit} files, so these were not attached. Choose fewer, or upload them to a folder.`,
    tooManyFiles: (limit: number) =>
      `Up to ${limit.toLocaleString('en')} files can be uploaded at once. Choose fewer, or make a ZIP.`,
    remove: (name: string) => `Remove ${name}`,
    uploading: (name: string) => `Uploading ${name}`,
    progress: (sent: string, size: string) => `${sent} of ${size}`,
    waiting: 'Waits for a connection',
    interrupted: 'Interrupted; retrying',
    refused: 'Not uploaded',
    view: (name: string) => `View ${name}`,
    viewer: 'Image viewer',
    position: (index: number, count: number) => `${index} of ${count}`,
    previous: 'Previous image',
    next: 'Next image',
    zoomIn: 'Zoom in',
    zoomOut: 'Zoom out',
    download: 'Download',
    notLoaded: 'This image could not be loaded. If you are offline, reconnect first.',
  },
  {
    attach: 'Прикрепить файлы',
    attachments: 'Вложения',
    dropToAttach: 'Отпустите, чтобы прикрепить',
    tooLarge: (name, others, limit) =>
      `Пропущено: ${name}${others ? ` и ещё ${others}` : ''}. Файл может занимать до ${limit}.`,
    tooManyAttachments: (limit) =>
      `В сообщении может быть до ${limit} файлов, поэтому эти не прикреплены. Выберите меньше или загрузите их в папку.`,
    tooManyFiles: (limit) =>
      `За раз можно загрузить до ${limit} файлов. Выберите меньше или упакуйте их в ZIP.`,
    remove: (name) => `Убрать ${name}`,
    uploading: (name) => `Загружается ${name}`,
    progress: (sent, size) => `${sent} из ${size}`,
    waiting: 'Ждёт подключения',
    interrupted: 'Сбой, повторяем',
    refused: 'Не загружен',
    view: (name) => `Посмотреть ${name}`,
    viewer: 'Просмотр изображений',
    position: (index, count) => `${index} из ${count}`,
    previous: 'Предыдущее изображение',
    next: 'Следующее изображение',
    zoomIn: 'Увеличить',
    zoomOut: 'Уменьшить',
    download: 'Скачать',
    notLoaded: 'Не удалось загрузить изображение. Если нет сети, сначала подключитесь.',
  },
)
