// Generated from the Python types by `make types`. Do not edit.

export interface Person {
  id: string
  name: string
}

export interface Ref {
  id: string
  page: number
}

export interface Turn {
  id: string
  person: Person
  phase: "loading" | "queued" | "retrying" | "summarising" | "thinking" | "tool" | "waiting" | "writing"
  since: number
  detail: string
  retry_at: number | null
  answer: Ref | null
  steps: number
  worked: number
  tainted: boolean
}

export interface PlanStep {
  text: string
  status: "active" | "done" | "pending"
}

export interface Context {
  used: number
  window: number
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
  kind: "fault" | "length" | "limit" | "model" | "no_model" | "refusal" | "repeating" | "rights"
  message: string
}

export interface Change {
  action: "created" | "deleted" | "edited" | "outside"
  name: string
  file: string | null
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
  turn: string | null
  model: string | null
  usage: Usage | null
  cause: Cause | null
  changes: Array<Change>
  replies: Array<string>
}

export interface Project {
  name: string
  always_allowed: Array<string>
}

export interface ChatEntry {
  creator: string
  updated: number
  title: string
  titled: "first_line" | "model" | "person"
  state: "idle" | "waiting" | "working"
  answered: number
  archived: boolean
}

export interface FileEntry {
  path: string
  created: number
  trashed: boolean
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

export interface Approval {
  expires: number
  target: string
  repeat: boolean
  allowed: boolean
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
  by: Person | null
  change: Change | null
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

export type Part = TextPart | ReasoningPart | SelectionPart | ToolPart | NoticePart | SummaryPart

export type Span = [number, number, number]

export type Effort = "high" | "low" | "medium"

export type Role = "admin" | "editor" | "owner" | "viewer"
