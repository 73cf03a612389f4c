// Generated from the Python types by `make types`. Do not edit.

export interface Person {
  id: string
  name: string
}

export interface Ref {
  id: string
  page: number
}

export interface Change {
  action: "created" | "deleted" | "edited" | "moved" | "outside" | "restored"
  name: string
  file: string | null
  versions: Array<number>
  was: string | null
  reverted: boolean
}

export interface OpenRequest {
  at: number
  input: number
  input_cost: number | null
  token_cost: number
  written_before: number
}

export interface Turn {
  id: string
  person: Person
  phase: "loading" | "queued" | "retrying" | "summarising" | "thinking" | "tool" | "transcribing" | "waiting" | "writing"
  since: number
  detail: string
  retry_at: number | null
  answer: Ref | null
  steps: number
  worked: number
  tainted: boolean
  asked: boolean
  rewrites: Array<Ref>
  changes: Array<Change>
  replaced: Array<string>
  people: Array<Person>
  card: string
  calls: number
  speakers: Array<string | null>
  handovers: number
  request: OpenRequest | null
}

export interface PlanStep {
  text: string
  status: "active" | "done" | "pending"
}

export interface Context {
  used: number
  window: number
}

export interface AttachedFolder {
  id: string
  writable: boolean
}

export interface Source {
  url: string
  title: string
  read: boolean
}

export interface TaskNote {
  chat: string
  request: Ref | null
  quote: string
  outcome: "done" | "partial" | "stopped" | null
  sources: Array<Source>
  incomplete: string
}

export interface Parent {
  chat: string
  root: string
  kind: "subagent" | "task"
  agent: string | null
  tools: Array<string> | null
  task: TaskNote | null
  unattended: boolean
  title: string
  reported: string | null
}

export interface Crew {
  agents: Array<string>
  mode: "council" | "group" | "one" | "poll"
}

export interface Goal {
  text: string
  person: Person
  status: "active" | "done" | "paused"
  why: "failed" | "limit" | "person" | "stopped" | "stuck" | null
  turns: number
  turn: string | null
}

export interface Head {
  project: string
  creator: Person
  leaf: Ref | null
  pages: number
  numbered: number
  turn: Turn | null
  model: string | null
  effort: "high" | "low" | "medium" | null
  plan: Array<PlanStep>
  context: Context | null
  folder: string | null
  folders: Array<AttachedFolder>
  titled: boolean
  parent: Parent | null
  crew: Crew | null
  goal: Goal | null
  tainted: boolean
  moves: number
}

export interface Fork {
  children: Array<Ref>
}

export interface Usage {
  input: number
  output: number
  seconds: number
  cost: number | null
}

export interface Cause {
  kind: "budget" | "fault" | "length" | "limit" | "model" | "no_model" | "off" | "refusal" | "repeating" | "restored" | "rights" | "speech" | "stale"
  message: string
}

export interface Mention {
  person: string
  start: number
  end: number
}

export interface Message {
  id: string
  number: number
  parent: Ref | null
  role: "assistant" | "user"
  author: Person
  status: "done" | "failed" | "interrupted" | "queued" | "stopped" | "streaming" | "waiting"
  at: number
  parts: number
  steps: number
  tainted: boolean
  turn: string | null
  model: string | null
  usage: Usage | null
  cause: Cause | null
  changes: Array<Change>
  replies: Array<string>
  rewrites: Ref | null
  folders: string
  aside: boolean
  mentions: Array<Mention>
  agent: string | null
  panel: Crew | null
  task: TaskNote | null
  goal_turn: number
  expansion: string
  reminder: boolean
}

export interface Project {
  name: string
  always_allowed: Array<string>
  agent_off: boolean
}

export interface Written {
  author: string
  number: number
  others: number
}

export interface ChatEntry {
  creator: string
  updated: number
  title: string
  titled: "first_line" | "model" | "person"
  state: "idle" | "waiting" | "working"
  answered: number
  archived: boolean
  written: Written | null
  card: number
  parent: string | null
  task: boolean
  outcome: "done" | "partial" | "stopped" | null
}

export interface BlobEntry {
  size: number
  version: number
  reason: "binary" | "encoding" | "too_large"
}

export interface FileEntry {
  path: string
  created: number
  kind: "blob" | "folder" | "table" | "text"
  trashed: boolean
  trashed_with: string | null
  blob: BlobEntry | null
}

export interface Membership {
  role: "admin" | "editor" | "owner" | "viewer"
  private: boolean
}

export interface Marks {
  pinned: boolean
  read: number
}

export interface Model {
  provider: string
  provider_name: string
  name: string
  context_window: number
  input_price: number | null
  output_price: number | null
  tools: boolean
  cached_price: number | null
  charges_for_caching: boolean
}

export interface Choices {
  default: string | null
  fallback: string | null
  light: string | null
}

export interface LocalStatus {
  stage: "converting" | "downloading" | "failed" | "installing" | "ready" | "starting"
  name: string
  done: number
  total: number
  message: string
}

export interface Retention {
  trash: number
  versions: number
}

export interface TextPart {
  type: "text"
  text: string
  step: number
  writer: number
}

export interface ReasoningPart {
  type: "reasoning"
  model: string
  signature: string
  redacted: string
  text: string
  step: number
  writer: number
}

export interface SelectionPart {
  type: "selection"
  file: string
  path: string
  spans: Array<[number, number, number]>
  text: string
  step: number
  writer: number
}

export interface Heard {
  text: string
  seconds: number
  path: string
  file: string | null
  problem: string
}

export interface FilePart {
  type: "file"
  file: string
  version: number
  path: string
  size: number
  media_type: string
  heard: Heard | null
  text: string
  step: number
  writer: number
}

export interface PlannedColumn {
  source: string
  name: string
  type: "checkbox" | "choice" | "date" | "datetime" | "number" | "person" | "text"
  is_new: boolean
  examples: Array<string>
}

export interface Unclear {
  option: "date_order" | "decimal" | "encoding" | "first_line"
  column: string
  line: number
  value: string
}

export interface Misfit {
  line: number
  column: string
  value: string
}

export interface CellChange {
  row: string
  column: string
  before: string
  after: string
}

export interface TablePlan {
  path: string
  digest: string
  source: string
  sheet: string
  sheets: Array<string>
  zone: string
  columns: Array<PlannedColumn>
  unclear: Array<Unclear>
  left_out: Array<string>
  added: number
  present: number
  repeated: number
  skip_repeats: boolean
  invalid: number
  misfits: Array<Misfit>
  changed: number
  deleted: number
  changes: Array<CellChange>
  spared: number
}

export interface Approval {
  expires: number
  target: string
  repeat: boolean
  allowed: boolean
  secrets: Array<string>
  owner: Person | null
  caution: "address" | "lasting" | "query" | null
  plan: TablePlan | null
  replanned: boolean
}

export interface Option {
  label: string
  description: string
}

export interface Question {
  question: string
  options: Array<Option>
  multiple: boolean
}

export interface Reply {
  kind: "answer" | "decide" | "skip"
  chosen: Array<string>
  text: string
}

export interface Proposed {
  kind: "agent" | "project"
  id: string
  folders: Array<string>
  accepted_as: string
}

export interface FormField {
  kind: "any_of" | "date" | "long_text" | "number" | "one_of" | "text"
  required: boolean
  value: string
}

export interface Form {
  title: string
  fields: Array<FormField>
}

export interface ToolPart {
  type: "tool"
  call: string
  name: string
  arguments: string
  status: "approval" | "cancelled" | "denied" | "done" | "failed" | "pending" | "question" | "running" | "timed_out" | "unknown" | "void"
  result: string
  started: number | null
  ended: number | null
  approval: Approval | null
  questions: Array<Question>
  replies: Array<Reply>
  secret: string
  by: Person | null
  child: string | null
  proposed: Proposed | null
  form: Form | null
  schedule: string | null
  changes: Array<Change>
  image: string | null
  sources: Array<Source>
  incomplete: string
  text: string
  step: number
  writer: number
}

export interface NoticePart {
  type: "notice"
  kind: "fallback" | "retry"
  model: string
  text: string
  step: number
  writer: number
}

export interface SummaryPart {
  type: "summary"
  message: string
  part: number
  text: string
  step: number
  writer: number
}

export type Part = TextPart | ReasoningPart | SelectionPart | FilePart | ToolPart | NoticePart | SummaryPart

export type Span = [number, number, number]

export type Effort = "high" | "low" | "medium"

export type Role = "admin" | "editor" | "owner" | "viewer"

export interface Version {
  number: number
  at: number
  cause: "agent" | "restore" | "revert" | "typing" | "upload"
  authors: Array<string>
  size: number
  is_text: boolean
  diverged: boolean
}

export interface TurnDifference {
  before: string | null
  after: string | null
}

export interface Upload {
  size: number
  received: number
  chunk_size: number
}

export interface Member {
  name: string
  role: "admin" | "editor" | "owner" | "viewer"
}

export interface Invitation {
  id: string
  maker: Person
  project: string | null
  role: "admin" | "editor" | "owner" | "viewer" | null
  note: string
  makes_account: boolean
  expires: number
}

export interface NewInvitation {
  invitation: Invitation
  token: string
}

export interface Offer {
  maker: string
  project: string | null
  project_name: string | null
  role: "admin" | "editor" | "owner" | "viewer" | null
  makes_account: boolean
}

export interface SingleSignOn {
  label: string | null
}

export interface SignedInDevice {
  id: string
  user_agent: string
  created: number
  used: number
  current: boolean
}

export interface WaysIn {
  password: boolean
  provider: string | null
  linked: boolean
}

export interface Standing {
  id: string
  name: string
  admin: boolean
  disabled: boolean
  seen: number | null
}

export interface ShownIssuer {
  label: string
  issuer: string
  client_id: string
}

export interface SignInSettings {
  anyone_invites: boolean
  provider: ShownIssuer | null
  redirect_uri: string
}

export interface InboxEntry {
  id: string
  kind: "approval" | "failed" | "finished" | "mention" | "question" | "reminder"
  project: string
  chat: string
  message: Ref
  by: Person
  at: number
  text: string
  card: number
  read: boolean
  proposal: boolean
}

export interface Skipped {
  name: string
  reason: string
}

export interface ImportReport {
  project: string
  state: "done" | "failed" | "interrupted" | "receiving" | "running"
  progress: number
  chats: number
  updated: number
  unchanged: number
  deleted: number
  empty: number
  files: number
  skipped: number
  problems: Array<Skipped>
  failure: string
}

export interface Passage {
  kind: "message" | "plan" | "reasoning" | "summary" | "tool"
  author: string
  text: string
  quotes_memory: boolean
}

export interface MovingFile {
  id: string
  path: string
  size: number
  quotes_memory: boolean
}

export interface MovePreview {
  seen: string
  title: string
  readers: Array<string>
  passages: Array<Passage>
  files: Array<MovingFile>
  staying: Array<string>
  has_memory: boolean
}

export interface DeletedProject {
  id: string
  name: string
  deleted: number
}

export interface Session {
  person: Person
  admin: boolean
  project: string
  max_upload_mb: number
}

export interface Visitor {
  session: Session | null
  needs_setup: boolean
  keeps_copies: boolean
}

export interface Waiting {
  id: string
  name: string
  roles: Array<[string, "admin" | "editor" | "owner" | "viewer"]>
}

export interface AgentSettings {
  name: string
  about: string
  model: string | null
  effort: "high" | "low" | "medium" | null
  tools: Array<string> | null
  folders: Array<string>
}

export interface Agent {
  id: string
  project: string
  settings: AgentSettings
  file: string
  chat: string
  archived: boolean
}

export type CrewMode = "council" | "group" | "one" | "poll"

export interface Timing {
  zone: string
  at: number | null
  cron: string | null
}

export interface ScheduleRun {
  at: number
  task: string | null
}

export interface Schedule {
  id: string
  project: string
  chat: string
  owner: Person
  kind: "reminder" | "task" | "webhook"
  title: string
  prompt: string
  timing: Timing | null
  agent: string | null
  tainted: boolean
  paused: "access" | "chat_deleted" | "chat_moved" | "imported" | "person" | "restored" | null
  upcoming: Array<number>
  delayed: string
  last: ScheduleRun | null
  has_secret: boolean
}

export interface HookSecret {
  secret: string
}

export interface SkillEntry {
  name: string
  kind: "command" | "skill"
  description: string
  hint: string
  for_people: boolean
  file: string | null
  problem: string
}

export interface Hit {
  kind: "chat" | "file" | "message"
  id: string
  title: string
  snippet: string
  marks: Array<[number, number]>
  title_marks: Array<[number, number]>
  project: string
  chat: string | null
  page: number
  line: number
  author: string
  at: number
}

export interface Hits {
  hits: Array<Hit>
  more: boolean
  indexing: boolean
}

export interface Dictated {
  text: string
}

export interface Speech {
  transcribes: boolean
}

export interface ShownTool {
  name: string
  description: string
  parameters: string
  version: string
  mode: "ask" | "off" | "safe"
  changed: boolean
  problem: string
  left_out: boolean
}

export interface ShownService {
  id: string
  name: string
  kind: "brave" | "connection" | "mcp" | "program" | "searxng"
  project: string | null
  url: string
  header: string
  about: string
  writes: boolean
  has_key: boolean
  problem: string
  tools: Array<ShownTool>
}

export interface Services {
  read_pages: boolean
  services: Array<ShownService>
}

export interface Pairing {
  id: string
  link: string
  qr: Array<string>
  seconds: number
}

export interface PairingState {
  used: boolean
}

export interface PairedApp {
  session: Session
  token: string
  media_pass: string
}

export interface PushWishes {
  language: "en" | "ru"
  muted: Array<"approval" | "failed" | "finished" | "mention" | "question" | "reminder">
  previews: boolean
}

export interface PushState {
  web_key: string
  apns: boolean
  wishes: PushWishes | null
}

export interface Keys {
  p256dh: string
  auth: string
}

export interface Browser {
  service: "web"
  endpoint: string
  keys: Keys
}

export interface AppleDevice {
  service: "apns"
  token: string
}

export interface PushSettings {
  target: Browser | AppleDevice
  wishes: PushWishes
}

export interface Share {
  key: string
  name: string
  private: boolean
  requests: number
  estimated: number
  input: number
  output: number
  cost: number
}

export interface Budget {
  scope: "person" | "project" | "site"
  subject: string
  name: string
  private: boolean
  agent_off: boolean
  cost_limit: number | null
  token_limit: number | null
  cost: number
  tokens: number
}

export interface UsageReport {
  month: string
  days: Array<Share>
  people: Array<Share>
  projects: Array<Share>
  models: Array<Share>
  budget: Budget | null
}

export interface AuditEntry {
  id: number
  at: number
  actor: string
  action: "account.admitted" | "account.disabled" | "account.enabled" | "account.lapsed" | "account.password_reset" | "administrator.granted" | "administrator.revoked" | "agent.off" | "agent.on" | "board.configured" | "board.published" | "board.revoked" | "chat.moved_in" | "chat.moved_out" | "invitation.accepted" | "invitation.created" | "invitation.revoked" | "limit.removed" | "limit.set" | "member.removed" | "member.set" | "models.chosen" | "pages.off" | "pages.on" | "project.deleted" | "project.exported" | "project.restored" | "provider.removed" | "provider.saved" | "secret.deleted" | "secret.stored" | "secret.used" | "service.removed" | "service.saved" | "service.tool_asks" | "service.tool_off" | "service.tool_safe" | "sign_in.administrators_invite" | "sign_in.anyone_invites" | "sign_in.provider_removed" | "sign_in.provider_set" | "tool.allowed" | "tool.always_allowed" | "tool.ask_again" | "tool.denied"
  subject: string
  detail: string
  project: string | null
  project_name: string
  private: boolean
  chat: string | null
}

export interface AuditPage {
  entries: Array<AuditEntry>
  before: number | null
}

export interface Secret {
  id: string
  name: string
  author: string
  stored: number
}

export interface BoardEntry {
  name: string
  audience: "link" | "project"
  expires: number | null
  sources: Array<string>
  files: number
  published: number
  publisher: string
}

export interface BoardLink {
  path: string
}

export interface NewToken {
  id: string
  name: string
  created: number
  token: string
}

export interface Token {
  id: string
  name: string
  created: number
}

export interface ShownProvider {
  id: string
  name: string
  kind: "anthropic" | "openai"
  url: string
  has_key: boolean
  managed: boolean
}

export interface ListedModel {
  id: string
  context_window: number | null
}

export interface ListedModels {
  models: Array<ListedModel>
}

export interface ProviderTest {
  id?: string | null
  kind: "anthropic" | "openai"
  url: string
  key?: string | null
}

export interface ModelSettings {
  name: string
  context_window?: number | null
  input_price?: number | null
  output_price?: number | null
  cached_price?: number | null
}

export interface ProviderSettings {
  name: string
  models: Array<ModelSettings>
  kind: "anthropic" | "openai"
  url: string
  key?: string | null
}

export interface AddSkills {
  type: "skill.add"
  id: string
  project_id: string
  upload_id: string
}

export interface AddToDraft {
  type: "draft.add"
  id: string
  project_id: string
  text: string
  for_chat?: string | null
}

export interface AnswerQuestions {
  type: "tool.answer"
  id: string
  chat_id: string
  message_id: string
  part: number
  replies: Array<Reply>
}

export interface ArchiveAgent {
  type: "agent.archive"
  id: string
  project_id: string
  agent_id: string
  archived: boolean
}

export interface ArchiveChat {
  type: "chat.archive"
  id: string
  chat_id: string
  archived: boolean
}

export interface AskAgain {
  type: "project.ask_again"
  id: string
  project_id: string
  tool: string
}

export interface AttachFolder {
  type: "chat.attach_folder"
  id: string
  chat_id: string
  folder_id: string
  access: "read" | "write" | null
}

export interface CancelTool {
  type: "tool.cancel"
  id: string
  chat_id: string
  message_id: string
  part: number
}

export interface ConfigureAgent {
  type: "agent.configure"
  id: string
  project_id: string
  agent_id: string
  settings: AgentSettings
}

export interface ConfigureBoard {
  type: "board.configure"
  id: string
  board_id: string
  name: string
  audience: "link" | "project"
  expires: number | null
}

export interface ConfigureChat {
  type: "chat.configure"
  id: string
  chat_id: string
  model: string | null
  effort: "high" | "low" | "medium" | null
}

export interface ConfigureSchedule {
  type: "schedule.configure"
  id: string
  schedule_id: string
  chat_id: string
  prompt: string
  title?: string
  at?: string | null
  cron?: string | null
  zone?: string | null
}

export interface ContinueTurn {
  type: "turn.continue"
  id: string
  chat_id: string
  message_id: string
}

export interface CopySkill {
  type: "skill.copy"
  id: string
  project_id: string
  file_id: string
  name: string
}

export interface CreateAgent {
  type: "agent.create"
  id: string
  project_id: string
  agent_id: string
  settings: AgentSettings
  instructions?: string
}

export interface CreateChat {
  type: "chat.create"
  id: string
  chat_id: string
  project_id: string
}

export interface CreateFile {
  type: "file.create"
  id: string
  file_id: string
  project_id: string
  path: string
  kind?: "folder" | "table" | "text"
}

export interface NewFile {
  file_id: string
  path: string
  kind?: "folder" | "text"
}

export interface CreateFiles {
  type: "file.create_many"
  id: string
  project_id: string
  files: Array<NewFile>
}

export interface CreateProject {
  type: "project.create"
  id: string
  project_id: string
  name: string
}

export interface CreateSchedule {
  type: "schedule.create"
  id: string
  schedule_id: string
  chat_id: string
  prompt: string
  title?: string
  at?: string | null
  cron?: string | null
  zone?: string | null
  kind?: "reminder" | "task" | "webhook"
}

export interface DecideProposal {
  type: "proposal.decide"
  id: string
  chat_id: string
  message_id: string
  part: number
  settings?: AgentSettings | null
  name?: string | null
  text?: string
}

export interface DecideTools {
  type: "tool.decide"
  id: string
  chat_id: string
  message_id: string
  parts: Array<number>
  decision: "allow" | "always" | "deny"
  plans?: Array<string>
}

export interface DeleteChat {
  type: "chat.delete"
  id: string
  chat_id: string
}

export interface DeleteFile {
  type: "file.delete"
  id: string
  file_id: string
}

export interface DeleteProject {
  type: "project.delete"
  id: string
  project_id: string
  name: string
}

export interface DeleteSchedule {
  type: "schedule.delete"
  id: string
  schedule_id: string
}

export interface EditMessage {
  type: "message.edit"
  id: string
  chat_id: string
  message_id: string
  text: string
  leaf?: string | null
}

export interface FavourSkill {
  type: "skill.favour"
  id: string
  name: string
  favourite: boolean
}

export interface ColumnChoice {
  source: string
  name: string
  type?: "checkbox" | "choice" | "date" | "datetime" | "number" | "person" | "text" | null
}

export interface ImportOptions {
  sheet?: string
  encoding?: "cp866" | "koi8-r" | "macintosh" | "windows-1250" | "windows-1251" | "windows-1252" | null
  first_line?: "header" | "title" | null
  decimal?: "," | "." | null
  date_order?: "day_first" | "month_first" | null
  zone?: string
  columns?: Array<ColumnChoice>
  key?: Array<string>
  skip_repeats?: boolean
}

export interface ImportTable {
  type: "table.import"
  id: string
  file_id: string
  table_id: string
  path?: string
  options?: ImportOptions
  plan?: string
}

export interface MoveChat {
  type: "chat.move"
  id: string
  chat_id: string
  project_id: string
  seen: string
  keep_workings?: boolean
}

export interface MoveFile {
  type: "file.move"
  id: string
  file_id: string
  folder_id: string | null
}

export interface OpenAgentChat {
  type: "agent.new_chat"
  id: string
  project_id: string
  agent_id: string
  chat_id: string
}

export interface PauseSchedule {
  type: "schedule.pause"
  id: string
  schedule_id: string
  paused: boolean
}

export interface PinAgents {
  type: "chat.pin_agents"
  id: string
  chat_id: string
  agent_ids: Array<string>
  mode?: "council" | "group" | "one" | "poll"
}

export interface PinChat {
  type: "chat.pin"
  id: string
  chat_id: string
  pinned: boolean
}

export interface PublishBoard {
  type: "board.publish"
  id: string
  board_id: string
  project_id: string
  name: string
  file_ids: Array<string>
  audience?: "link" | "project"
  expires?: number | null
}

export interface ReadChat {
  type: "chat.read"
  id: string
  chat_id: string
  number: number
}

export interface ReadInbox {
  type: "inbox.read"
  id: string
  entries: Array<string>
}

export interface Regenerate {
  type: "answer.regenerate"
  id: string
  chat_id: string
  message_id: string
  leaf: string
}

export interface RemoveFromInbox {
  type: "inbox.remove"
  id: string
  entries: Array<string>
}

export interface RenameChat {
  type: "chat.rename"
  id: string
  chat_id: string
  title: string
}

export interface RenameFile {
  type: "file.rename"
  id: string
  file_id: string
  path: string
}

export interface RenameProject {
  type: "project.rename"
  id: string
  project_id: string
  name: string
}

export interface ReplaceFile {
  type: "file.replace"
  id: string
  file_id: string
  upload_id: string
  base?: number | null
}

export interface RestoreFile {
  type: "file.restore"
  id: string
  file_id: string
}

export interface RestoreProject {
  type: "project.restore"
  id: string
  project_id: string
}

export interface RestoreVersion {
  type: "version.restore"
  id: string
  file_id: string
  number: number
}

export interface RevertTurn {
  type: "turn.revert"
  id: string
  chat_id: string
  message_id: string
  file_id?: string | null
}

export interface RevokeBoard {
  type: "board.revoke"
  id: string
  board_id: string
}

export interface RunSchedule {
  type: "schedule.run"
  id: string
  schedule_id: string
}

export interface SentDraft {
  doc: string
  spans: Array<[number, number, number]>
}

export interface Selection {
  file_id: string
  text: string
  spans: Array<[number, number, number]>
}

export interface Attachment {
  upload_id: string
  file_id: string
  name: string
}

export interface SendMessage {
  type: "message.send"
  id: string
  chat_id: string
  text: string
  draft?: SentDraft | null
  selection?: Selection | null
  attachments?: Array<Attachment>
  aside?: boolean
}

export interface SetGoal {
  type: "goal.set"
  id: string
  chat_id: string
  text: string
  draft?: SentDraft | null
  attachments?: Array<Attachment>
}

export interface SetMember {
  type: "member.set"
  id: string
  project_id: string
  user: string
  role: "admin" | "editor" | "owner" | "viewer" | null
}

export interface ShareAgent {
  type: "agent.share"
  id: string
  project_id: string
  agent_id: string
  to_project_id: string
  copy_id: string
}

export interface StartTask {
  type: "task.start"
  id: string
  chat_id: string
  text: string
  draft?: SentDraft | null
  attachments?: Array<Attachment>
  task_id: string
}

export interface SteerGoal {
  type: "goal.steer"
  id: string
  chat_id: string
  action: "clear" | "pause" | "resume"
}

export interface StopTurn {
  type: "turn.stop"
  id: string
  chat_id: string
  turn_id?: string | null
}

export interface SwitchBranch {
  type: "chat.switch"
  id: string
  chat_id: string
  message_id: string
}

export interface UploadFile {
  type: "file.upload"
  id: string
  file_id: string
  project_id: string
  path: string
  upload_id: string
  folder_id?: string | null
}

export interface WithdrawMessage {
  type: "message.withdraw"
  id: string
  chat_id: string
  message_id: string
}

export type Command = AddSkills | AddToDraft | AnswerQuestions | ArchiveAgent | ArchiveChat | AskAgain | AttachFolder | CancelTool | ConfigureAgent | ConfigureBoard | ConfigureChat | ConfigureSchedule | ContinueTurn | CopySkill | CreateAgent | CreateChat | CreateFile | CreateFiles | CreateProject | CreateSchedule | DecideProposal | DecideTools | DeleteChat | DeleteFile | DeleteProject | DeleteSchedule | EditMessage | FavourSkill | ImportTable | MoveChat | MoveFile | OpenAgentChat | PauseSchedule | PinAgents | PinChat | PublishBoard | ReadChat | ReadInbox | Regenerate | RemoveFromInbox | RenameChat | RenameFile | RenameProject | ReplaceFile | RestoreFile | RestoreProject | RestoreVersion | RevertTurn | RevokeBoard | RunSchedule | SendMessage | SetGoal | SetMember | ShareAgent | StartTask | SteerGoal | StopTurn | SwitchBranch | UploadFile | WithdrawMessage
