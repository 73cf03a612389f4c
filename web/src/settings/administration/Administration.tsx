import { Invitations } from '../../members/Invitations'
import { People } from './People'
import { SignInRules } from './SignInRules'

export function Administration() {
  return (
    <>
      <People />
      <Invitations />
      <SignInRules />
    </>
  )
}
