import { defineStrings } from '../i18n/language'

export const useStrings = defineStrings(
  {
    memory: 'Memory',
    intro:
      'The agent reads these notes in every chat, and adds to them when it learns something lasting. They are ordinary files: correct or delete whatever you like.',
    titles: { personal: 'Personal memory', project: 'Project memory', brief: 'Project brief' },
    about: {
      personal: 'About you. Used only in your private project, never in a shared chat.',
      project: 'Facts and decisions, for every chat in this project.',
      brief: 'What the project is for, and how the agent should work in it.',
    },
    empty: {
      personal: 'Nothing yet. Try “Remember that I prefer short answers” in a private chat.',
      project: 'Nothing yet. Ask the agent to remember something, or write it yourself.',
      brief: 'No brief yet.',
    },
    write: 'Write',
    edit: 'Edit',
    open: 'Open',
    tooLong: (most: string) => `The agent is given only the first ${most} characters. Shorten this file.`,
    notText: 'This file is not text, so the agent does not read it.',
    notHere: 'This device has no copy yet. It will appear when you are back online.',
  },
  {
    memory: 'Память',
    intro:
      'Агент читает эти заметки в каждом чате и дополняет их, когда узнаёт что-то важное. Это обычные файлы: исправляйте и удаляйте что угодно.',
    titles: { personal: 'Личная память', project: 'Память проекта', brief: 'Описание проекта' },
    about: {
      personal: 'О вас. Используется только в личном проекте и никогда — в общих чатах.',
      project: 'Факты и решения для всех чатов этого проекта.',
      brief: 'Зачем нужен проект и как агенту в нём работать.',
    },
    empty: {
      personal: 'Пока пусто. Напишите в личном чате: «Запомни, что я люблю короткие ответы».',
      project: 'Пока пусто. Попросите агента что-нибудь запомнить или напишите сами.',
      brief: 'Описания пока нет.',
    },
    write: 'Написать',
    edit: 'Изменить',
    open: 'Открыть',
    tooLong: (most) => `Агент получает только первые ${most} символов. Сократите этот файл.`,
    notText: 'Этот файл не текстовый, поэтому агент его не читает.',
    notHere: 'На этом устройстве ещё нет копии. Она появится, когда вернётся связь.',
  },
)
