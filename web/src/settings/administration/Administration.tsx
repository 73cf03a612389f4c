import { WaitingPeople } from '../../accounts/WaitingPeople'
import { Invitations } from '../../members/Invitations'
import { People } from './People'
import { SignInRules } from './SignInRules'

export function Administration() {
  return (
    <>
      <WaitingPeople />
      <People />
      <Invitations />
      <SignInRules />
    </>
  )
}
