import { defineStrings, pluralEn, pluralRu } from '../i18n/language'

export const useStrings = defineStrings(
  {
    inbox: 'Inbox',
    count: (n: number) => pluralEn(n, 'unread entry', 'unread entries'),
    unread: 'Unread',
    markRead: 'Mark as read',
    markAll: 'Mark all as read',
    remove: 'Remove from the inbox',
    mention: (name: string) => `${name} mentioned you`,
    kinds: {
      question: 'The agent has a question',
      approval: 'The agent asks for approval',
      finished: 'The agent has finished',
      failed: 'The agent could not finish',
      reminder: 'Reminder',
    },
    open: 'Waiting',
    settled: 'Settled',
    empty: 'Nothing needs you',
    emptyText:
      'Mentions, the agent’s questions and approvals, and work that finished while you were away come here.',
    notHeld: 'The inbox is not on this device yet',
    notHeldText: 'It will open here as soon as you are back online.',
  },
  {
    inbox: 'Входящие',
    count: (n) => pluralRu(n, 'непрочитанное', 'непрочитанных', 'непрочитанных'),
    unread: 'Не прочитано',
    markRead: 'Отметить прочитанным',
    markAll: 'Прочитать все',
    remove: 'Убрать из входящих',
    mention: (name) => `${name} упоминает вас`,
    kinds: {
      question: 'У агента есть вопрос',
      approval: 'Агент просит разрешения',
      finished: 'Агент закончил работу',
      failed: 'Агент не смог закончить',
      reminder: 'Напоминание',
    },
    open: 'Ждёт ответа',
    settled: 'Решено',
    empty: 'Пока ничего нет',
    emptyText: 'Сюда приходят упоминания, вопросы и запросы агента, а также работа, законченная без вас.',
    notHeld: 'Входящих ещё нет на этом устройстве',
    notHeldText: 'Они откроются, как только появится связь.',
  },
)
