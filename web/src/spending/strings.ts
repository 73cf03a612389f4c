import { defineStrings, type Language, pluralEn, pluralRu } from '../i18n/language'

function formats(locale: Language) {
  const currency = { style: 'currency', currency: 'USD', currencyDisplay: 'narrowSymbol' } as const
  const cents = new Intl.NumberFormat(locale, currency)
  const fractions = new Intl.NumberFormat(locale, { ...currency, maximumSignificantDigits: 2 })
  const count = new Intl.NumberFormat(locale, { notation: 'compact', maximumSignificantDigits: 3 })
  return {
    cost: (n: number) => (n > 0 && n < 0.01 ? fractions : cents).format(n),
    tokens: (n: number) => count.format(n),
    /** Months and days are UTC's. */
    month: new Intl.DateTimeFormat(locale, { month: 'long', year: 'numeric', timeZone: 'UTC' }).format,
    day: new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric', timeZone: 'UTC' }).format,
  }
}

export const useStrings = defineStrings(
  {
    format: formats('en'),
    usage: 'Usage',
    usageText: 'Every request to a model, with summaries and titles.',
    mine: 'Yours',
    site: 'The whole site',
    earlier: 'Previous month',
    later: 'Next month',
    unit: 'Measure',
    units: { cost: 'Cost', tokens: 'Tokens' },
    requests: 'Requests',
    split: (input: string, output: string) => `${input} in, ${output} out`,
    estimated: (n: number) => `${n.toLocaleString('en')} by estimate`,
    requestCount: (n: number) => pluralEn(n, 'request', 'requests'),
    byDay: 'By day',
    by: { people: 'By person', projects: 'By project', models: 'By model' },
    nothing: 'No model was asked in this month.',
    all: (n: number) => `Show ${n}`,
    privateProject: (owner: string) => `Private: ${owner}`,
    monthlyLimit: 'Monthly limit',
    of: {
      cost: (a: string, b: string) => `${a} of ${b}`,
      tokens: (a: string, b: string) => `${a} of ${b} tokens`,
    },
    limits: 'Monthly limits',
    limitsText:
      'The agent stops before it would pass a limit, and keeps its work. Months begin at midnight UTC.',
    find: 'Find a person or project',
    groups: { site: 'Site', project: 'Projects', person: 'People' },
    unlimited: (cost: string, tokens: string) => `${cost} and ${tokens} tokens this month`,
    setLimit: 'Set limit',
    changeLimit: 'Change limit',
    limitFor: (name: string) => `Monthly limit: ${name}`,
    limitText: 'Leave a field empty for no limit.',
    money: 'Money, $',
    moneyHint: 'Counts only models that have prices.',
    tokensHint: 'Input and output, of every model.',
    agent: 'Agent',
    offTitle: (name: string) => `Switch the agent off in “${name}”?`,
    offText:
      'Its running turns stop and keep their work. People can still write to each other and edit files.',
    switchOff: 'Switch off',
  },
  {
    format: formats('ru'),
    usage: 'Расходы',
    usageText: 'Все запросы к моделям, включая сводки и заголовки.',
    mine: 'Ваши',
    site: 'Весь сайт',
    earlier: 'Предыдущий месяц',
    later: 'Следующий месяц',
    unit: 'Мера',
    units: { cost: 'Стоимость', tokens: 'Токены' },
    requests: 'Запросы',
    split: (input, output) => `вход ${input}, выход ${output}`,
    estimated: (n) => `по оценке: ${n.toLocaleString('ru')}`,
    requestCount: (n) => pluralRu(n, 'запрос', 'запроса', 'запросов'),
    byDay: 'По дням',
    by: { people: 'По людям', projects: 'По проектам', models: 'По моделям' },
    nothing: 'В этом месяце запросов к моделям не было.',
    all: (n) => `Показать ${n}`,
    privateProject: (owner) => `Личный: ${owner}`,
    monthlyLimit: 'Месячный лимит',
    of: { cost: (a, b) => `${a} из ${b}`, tokens: (a, b) => `${a} из ${b} токенов` },
    limits: 'Месячные лимиты',
    limitsText:
      'Агент останавливается, не превысив лимит, и сохраняет сделанное. Месяц начинается в полночь по UTC.',
    find: 'Найти человека или проект',
    groups: { site: 'Сайт', project: 'Проекты', person: 'Люди' },
    unlimited: (cost, tokens) => `За месяц: ${cost}, токенов: ${tokens}`,
    setLimit: 'Задать лимит',
    changeLimit: 'Изменить лимит',
    limitFor: (name) => `Месячный лимит: ${name}`,
    limitText: 'Оставьте поле пустым, чтобы не ограничивать.',
    money: 'Деньги, $',
    moneyHint: 'Только для моделей с ценами.',
    tokensHint: 'Вход и выход всех моделей.',
    agent: 'Агент',
    offTitle: (name) => `Отключить агента в проекте «${name}»?`,
    offText: 'Он остановится и сохранит сделанное. Люди по-прежнему смогут переписываться и править файлы.',
    switchOff: 'Отключить',
  },
)
