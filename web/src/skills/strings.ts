import { defineStrings } from '../i18n/language'

export const useStrings = defineStrings(
  {
    bundled: {
      sharpen: ['Sharpen an idea', 'Turns a vague request into a brief that can be acted on.'],
      report: ['Write it up', 'A report with its conclusion first and a source for each claim.'],
      spreadsheet: ['Build a workbook', 'An Excel file with live formulas, checked against its data.'],
      slides: ['Make slides', 'A PowerPoint deck with one point to a slide, charts and notes.'],
    },
    suggested: 'Suggested skills',
    intro:
      'A skill teaches the agent one kind of work, and it picks one when a request fits. A command is a message that you often send. Type / in a chat to call either.',
    kinds: { skill: 'Skills', command: 'Commands' },
    noCommands: 'No commands yet. In one, $ARGUMENTS stands for whatever you type after its name.',
    add: 'Add',
    create: { skill: 'New skill', command: 'New command' },
    createText: 'You will call it by / and this name.',
    fromZip: 'Upload a ZIP',
    fromFolder: 'Upload a folder',
    noMain: 'That folder has no SKILL.md at its top, so it is not a skill.',
    taken: (path: string) => `/${path} exists. Delete or rename it first.`,
    adding: 'Adding from a ZIP…',
    templates: {
      skill: (name: string) =>
        `---\nname: ${name}\ndescription: Say what this skill does, and when the agent should use it.\n---\n\n# Steps\n\n- [ ] The first step\n- [ ] The next one\n`,
      command:
        '---\ndescription: Say what this command does.\n---\n\nWrite the message here. What you type after the name goes in place of $ARGUMENTS.\n',
    },
    builtIn: 'Comes with Plait',
    partial: 'Descriptions and faults show once the server can be reached.',
    favourite: (name: string) => `Keep ${name} among favourites`,
    use: 'Use',
    open: 'Open its file',
    copy: 'Copy to the project and edit',
    actions: (name: string) => `Actions for ${name}`,
    trashed: (name: string) => `${name} is in the trash.`,
    expansion: 'What the agent was given',
    required: 'required',
    submit: 'Submit',
    decide: 'Decide the rest for me',
    unchosen: 'Not chosen',
  },
  {
    bundled: {
      sharpen: ['Уточнить замысел', 'Превращает расплывчатую просьбу в задание, по которому можно работать.'],
      report: ['Написать отчёт', 'Отчёт с выводом в начале и источником для каждого утверждения.'],
      spreadsheet: ['Собрать книгу Excel', 'Файл Excel с живыми формулами, сверенный с данными.'],
      slides: ['Сделать слайды', 'Презентация PowerPoint: одна мысль на слайд, диаграммы и заметки.'],
    },
    suggested: 'Предлагаемые навыки',
    intro:
      'Навык учит агента одному виду работы, и агент сам выбирает подходящий. Команда — это сообщение, которое вы часто отправляете. Чтобы вызвать то или другое, введите / в чате.',
    kinds: { skill: 'Навыки', command: 'Команды' },
    noCommands: 'Команд пока нет. В команде $ARGUMENTS заменяется тем, что вы введёте после её имени.',
    add: 'Добавить',
    create: { skill: 'Новый навык', command: 'Новая команда' },
    createText: 'Для вызова вы будете вводить / и это имя.',
    fromZip: 'Загрузить ZIP',
    fromFolder: 'Загрузить папку',
    noMain: 'В корне этой папки нет SKILL.md, поэтому это не навык.',
    taken: (path) => `/${path} уже существует. Сначала удалите или переименуйте.`,
    adding: 'Добавление из ZIP…',
    templates: {
      skill: (name) =>
        `---\nname: ${name}\ndescription: Опишите, что делает навык и когда агенту его применять.\n---\n\n# Шаги\n\n- [ ] Первый шаг\n- [ ] Следующий шаг\n`,
      command:
        '---\ndescription: Опишите, что делает команда.\n---\n\nНапишите здесь сообщение. То, что вы введёте после имени, встанет на место $ARGUMENTS.\n',
    },
    builtIn: 'Входит в Plait',
    partial: 'Описания и ошибки появятся, когда сервер станет доступен.',
    favourite: (name) => `Держать ${name} в избранном`,
    use: 'Применить',
    open: 'Открыть файл',
    copy: 'Скопировать в проект и изменить',
    actions: (name) => `Действия: ${name}`,
    trashed: (name) => `${name} в корзине.`,
    expansion: 'Что получил агент',
    required: 'обязательно',
    submit: 'Отправить',
    decide: 'Остальное реши сам',
    unchosen: 'Не выбрано',
  },
)
