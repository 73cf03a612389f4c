import { expect, test } from 'vitest'
import { commandIn } from './typed'

test.each([
  ['/goal Tidy up\nall of it', { type: 'goal.set', text: 'Tidy up\nall of it' }],
  [' /Goal  Pause ', { type: 'goal.steer', action: 'pause' }],
  ['/goal clear the desk', { type: 'goal.set', text: 'clear the desk' }],
  ['/task\nSurvey', { type: 'task.start', text: 'Survey' }],
])('%j is a command', (typed, command) => expect(commandIn('chat', typed, {})).toMatchObject(command))

test.each(['/goal', '/goals for May', 'My /task is hard'])('%j is a message', (typed) =>
  expect(commandIn('chat', typed, {})).toBeUndefined(),
)
