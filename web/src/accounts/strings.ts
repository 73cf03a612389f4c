import { defineStrings } from '../i18n/language'

export const useStrings = defineStrings(
  {
    signInTitle: 'Sign in to Plait',
    signIn: 'Sign in',
    name: 'User name',
    password: 'Password',
    passwordHint: 'At least 8 characters.',
    showPassword: 'Show password',
    wrongPassword: 'The name or password is wrong. Check both and try again.',
    setupTitle: 'Welcome to Plait',
    setupText: 'Create the first account. It will be the administrator of this server.',
    createAccount: 'Create account',
    linkNeededTitle: 'Open the setup link',
    linkNeeded:
      'This server has no accounts yet. The first is made through a one-time link, printed in the terminal where Plait runs.',
    linkWrong: 'This setup link is not valid. Open the latest one, printed in the terminal where Plait runs.',
    linkUsed: 'This setup link has already been used. Sign in, or ask the administrator for an account.',
  },
  {
    signInTitle: 'Вход в Plait',
    signIn: 'Войти',
    name: 'Имя пользователя',
    password: 'Пароль',
    passwordHint: 'Не меньше 8 символов.',
    showPassword: 'Показать пароль',
    wrongPassword: 'Неверное имя или пароль. Проверьте их и повторите попытку.',
    setupTitle: 'Добро пожаловать в Plait',
    setupText: 'Создайте первую учётную запись. Она получит права администратора этого сервера.',
    createAccount: 'Создать учётную запись',
    linkNeededTitle: 'Откройте ссылку для настройки',
    linkNeeded:
      'На этом сервере ещё нет учётных записей. Первая создаётся по одноразовой ссылке из терминала, в котором запущен Plait.',
    linkWrong: 'Эта ссылка недействительна. Откройте последнюю ссылку из терминала, в котором запущен Plait.',
    linkUsed: 'Эта ссылка для настройки уже использована. Войдите или обратитесь к администратору.',
  },
)
