import { defineStrings } from '../../i18n/language'

export const useStrings = defineStrings(
  {
    typing: ([first, second, ...rest]: string[]) =>
      rest.length
        ? 'Several people are typing…'
        : second
          ? `${first} and ${second} are typing…`
          : `${first} is typing…`,
    imported: 'from an archive',
    importedHint: 'An imported archive gives this name. No account here wrote the message.',
    aside: 'People only',
    asideHint: 'The agent was not asked. It sees this later as talk between people.',
  },
  {
    typing: ([first, second, ...rest]) =>
      rest.length
        ? 'Несколько человек печатают…'
        : second
          ? `${first} и ${second} печатают…`
          : `${first} печатает…`,
    imported: 'из архива',
    importedHint:
      'Это имя указано в импортированном архиве. Сообщение написано не из здешней учётной записи.',
    aside: 'Только людям',
    asideHint: 'Агента не спрашивали. Позже он увидит это как разговор между людьми.',
  },
)
