import { useToolTitle } from '../chat/cards/titles'
import { useOutbox } from '../sync/account'
import { useSend } from '../sync/commands'
import { useMemberships, useProject, useRights } from '../sync/indexes'
import { Button } from '../ui/Button'
import { Row, Rows, Section } from './layout'
import { useStrings } from './strings'

function ProjectTools({ id }: { id: string }) {
  const t = useStrings()
  const send = useSend()
  const title = useToolTitle()
  const project = useProject(id)
  const { admin } = useRights(id)
  const withdrawn = useOutbox().flatMap(({ command }) =>
    command.type === 'project.ask_again' && command.project_id === id ? [command.tool] : [],
  )
  if (!project) return null
  const tools = project.always_allowed.filter((tool) => !withdrawn.includes(tool))
  if (!tools.length) return <Row title={project.name} text={t.nothingAllowed} />
  return tools.map((tool) => (
    <Row key={tool} title={project.name} text={t.toolNames[tool] ?? title(tool)}>
      {admin && (
        <Button size="sm" onClick={() => send({ type: 'project.ask_again', project_id: id, tool })}>
          {t.askAgain}
        </Button>
      )}
    </Row>
  ))
}

export function AllowedTools() {
  const t = useStrings()
  return (
    <Section title={t.allowedTitle} text={t.allowedText}>
      <Rows>
        {[...useMemberships().keys()].map((id) => (
          <ProjectTools key={id} id={id} />
        ))}
      </Rows>
    </Section>
  )
}
