import { defineStrings, pluralEn, pluralRu } from '../i18n/language'

export const useStrings = defineStrings(
  {
    importTitle: 'Import',
    importText:
      'Bring your chats from ChatGPT, Claude or Open WebUI into your private project, or a project from its archive. Importing a file again adds only what is new.',
    choose: 'Choose a file',
    drop: 'Drop the ZIP or JSON file here, just as you downloaded it.',
    where: [
      'ChatGPT: Settings, Data controls, Export data',
      'Claude: Settings, Privacy, Export data',
      'Open WebUI: Settings, Data Controls, Export Chats',
    ],
    offline: 'This needs a connection.',
    receiving: 'Uploading. Keep this page open.',
    running: (chats: number) =>
      `Importing: ${pluralEn(chats, 'chat', 'chats')} so far. You can leave this page.`,
    added: (n: number) => `${pluralEn(n, 'chat', 'chats')} added.`,
    nothingNew: 'Nothing new.',
    updated: (n: number) => `${pluralEn(n, 'chat', 'chats')} gained new messages.`,
    unchanged: (n: number) => `${pluralEn(n, 'chat was', 'chats were')} here already.`,
    deleted: (n: number) =>
      `${pluralEn(n, 'chat that you deleted was', 'chats that you deleted were')} left out.`,
    restore: 'Import deleted ones too',
    empty: (n: number) => `${pluralEn(n, 'conversation was', 'conversations were')} empty.`,
    files: (n: number) => `${pluralEn(n, 'file', 'files')} added.`,
    interrupted: 'The import was interrupted. Choose the same file to go on; nothing will be added twice.',
    skipped: (n: number) => `Not imported: ${n.toLocaleString('en')}`,
    openProject: 'Open the project',
    exportTitle: 'Export',
    exportText:
      'An archive holds a project’s chats with every branch, and its files with their history. Members, secrets and boards are not in it.',
    download: 'Download archive',

    moveTitle: 'Move to another project',
    to: 'Project',
    nowhere: 'You have no other project that you can write in. Create one, or ask to be an editor of one.',
    onlyYou: 'Only you will be able to read it.',
    readers: (names: string[]) =>
      `${names.join(', ')} will be able to read all of this, as will anyone who joins later.`,
    leaves: 'Anyone who is only in this project loses the chat and its files.',
    withoutWorkings: 'Leave out reasoning, summaries and the details of tool calls',
    withoutWorkingsHint: 'They are erased from the chat. Messages and answers stay.',
    mayHoldMemory:
      'They can hold your personal memory. They are erased from the chat; messages and answers stay.',
    quoting: (n: number) =>
      `Your personal memory is quoted in ${pluralEn(n, 'place', 'places')}, shown first.`,
    quotesMemory: 'Quotes personal memory',
    passages: 'The chat, with every branch',
    nothingSaid: 'Nothing has been said yet.',
    kinds: { message: '', reasoning: 'Reasoning', tool: 'Tool call', summary: 'Summary', plan: 'Plan' },
    going: (n: number) => `${pluralEn(n, 'file goes', 'files go')} along, with earlier versions`,
    staying: (paths: string[]) => `Staying here: ${paths.join(', ')}`,
    move: 'Move',
    moved: (project: string) => `Moved to ${project}`,
  },
  {
    importTitle: 'Импорт',
    importText:
      'Перенесите чаты из ChatGPT, Claude или Open WebUI в личный проект или восстановите проект из архива. При повторном импорте добавится только новое.',
    choose: 'Выбрать файл',
    drop: 'Перетащите сюда ZIP или JSON в том виде, в каком вы его скачали.',
    where: [
      'ChatGPT: Настройки, Элементы управления данными, Экспорт данных',
      'Claude: Settings, Privacy, Export data',
      'Open WebUI: Настройки, Управление данными, Экспорт чатов',
    ],
    offline: 'Для этого нужно подключение.',
    receiving: 'Идёт загрузка. Не закрывайте эту страницу.',
    running: (chats) =>
      `Идёт импорт: уже ${pluralRu(chats, 'чат', 'чата', 'чатов')}. Страницу можно закрыть.`,
    added: (n) => `Добавлено: ${pluralRu(n, 'чат', 'чата', 'чатов')}.`,
    nothingNew: 'Ничего нового.',
    updated: (n) => `Дополнено новыми сообщениями: ${pluralRu(n, 'чат', 'чата', 'чатов')}.`,
    unchanged: (n) => `Уже было: ${pluralRu(n, 'чат', 'чата', 'чатов')}.`,
    deleted: (n) => `Пропущено удалённых вами чатов: ${n.toLocaleString('ru')}.`,
    restore: 'Импортировать и удалённые',
    empty: (n) => `Пустых бесед: ${n.toLocaleString('ru')}.`,
    files: (n) => `Добавлено: ${pluralRu(n, 'файл', 'файла', 'файлов')}.`,
    interrupted: 'Импорт прервался. Выберите тот же файл, чтобы продолжить: ничего не добавится дважды.',
    skipped: (n) => `Не импортировано: ${n.toLocaleString('ru')}`,
    openProject: 'Открыть проект',
    exportTitle: 'Экспорт',
    exportText:
      'В архиве — чаты проекта со всеми ветками и его файлы с историей. Участников, секретов и досок в нём нет.',
    download: 'Скачать архив',

    moveTitle: 'Перенести в другой проект',
    to: 'Проект',
    nowhere: 'У вас нет другого проекта, в котором можно писать. Создайте его или попросите роль редактора.',
    onlyYou: 'Читать его сможете только вы.',
    readers: (names) => `Всё это смогут прочитать ${names.join(', ')} и те, кто присоединится позже.`,
    leaves: 'Те, кто состоит только в этом проекте, потеряют доступ к чату и его файлам.',
    withoutWorkings: 'Убрать рассуждения, сводки и подробности вызовов инструментов',
    withoutWorkingsHint: 'Они будут стёрты из чата. Сообщения и ответы останутся.',
    mayHoldMemory:
      'В них может быть ваша личная память. Они будут стёрты из чата; сообщения и ответы останутся.',
    quoting: (n) =>
      `Ваша личная память цитируется в ${pluralRu(n, 'месте', 'местах', 'местах')}; они показаны первыми.`,
    quotesMemory: 'Цитирует личную память',
    passages: 'Чат со всеми ветками',
    nothingSaid: 'В чате пока ничего нет.',
    kinds: {
      message: '',
      reasoning: 'Рассуждение',
      tool: 'Вызов инструмента',
      summary: 'Сводка',
      plan: 'План',
    },
    going: (n) => `Вместе с чатом: ${pluralRu(n, 'файл', 'файла', 'файлов')} с прежними версиями`,
    staying: (paths) => `Остаются здесь: ${paths.join(', ')}`,
    move: 'Перенести',
    moved: (project) => `Перенесено в «${project}»`,
  },
)
