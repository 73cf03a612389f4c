import { Plus } from 'lucide-react'
import { useState } from 'react'
import type { ListedModel, ModelSettings } from '../../api.generated'
import { Button } from '../../ui/Button'
import { Field, Input } from '../../ui/Input'
import { isComposing } from '../../ui/Listbox'
import { useStrings } from './strings'

/** Routers list many hundreds. */
const SHOWN_MODELS = 50

function Figures({ model, onChange }: { model: ModelSettings; onChange(model: ModelSettings): void }) {
  const t = useStrings()
  const usualCached = model.input_price ? String(Number((model.input_price / 10).toPrecision(6))) : '—'
  const figures = [
    { key: 'context_window', label: t.context, min: 1000, step: 1, placeholder: '128000' },
    { key: 'input_price', label: t.inputPrice, min: 0, step: 'any', placeholder: '—' },
    { key: 'cached_price', label: t.cachedPrice, min: 0, step: 'any', placeholder: usualCached },
    { key: 'output_price', label: t.outputPrice, min: 0, step: 'any', placeholder: '—' },
  ] as const
  return (
    <div className="grid grid-cols-2 sm:grid-cols-4 items-end gap-2 px-3 pb-3 text-muted text-xs sm:pl-9.5">
      {figures.map(({ key, label, ...limits }) => (
        <Field key={key} label={label}>
          <Input
            {...limits}
            type="number"
            inputMode="decimal"
            defaultValue={model[key] ?? ''}
            onChange={({ target }) =>
              onChange({ ...model, [key]: target.value ? target.valueAsNumber : null })
            }
            className="h-8! px-2! text-sm tabular-nums"
          />
        </Field>
      ))}
    </div>
  )
}

interface Props {
  listed: ListedModel[] | undefined
  chosen: ModelSettings[]
  onChange(chosen: ModelSettings[]): void
}

export function ModelPicker({ listed = [], chosen, onChange }: Props) {
  const t = useStrings()
  const [filter, setFilter] = useState('')
  // Saved and typed models head the list and stay in it when cleared, so no row moves under the pointer.
  const [own, setOwn] = useState(chosen.map(({ name }) => name))
  const typed = filter.trim()
  const names = [...new Set([...own, ...listed.map(({ id }) => id)])]
  const matching = names.filter((name) => name.toLowerCase().includes(typed.toLowerCase()))
  const find = (name: string) => chosen.find((model) => model.name === name)
  const shown = matching.filter((name, index) => index < SHOWN_MODELS || find(name))

  function add(name: string) {
    const context_window = listed.find(({ id }) => id === name)?.context_window ?? null
    if (!find(name))
      onChange([
        ...chosen,
        { name, context_window, input_price: null, cached_price: null, output_price: null },
      ])
  }

  function addTyped() {
    if (!typed) return
    setOwn([typed, ...own])
    add(typed)
    setFilter('')
  }

  return (
    <div className="grid grid-cols-1 gap-2">
      <Field label={t.models} hint={!names.length && !typed && t.modelsHint}>
        <Input
          value={filter}
          placeholder={t.findModel}
          autoCapitalize="none"
          spellCheck={false}
          onChange={(event) => setFilter(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || isComposing(event)) return
            event.preventDefault()
            addTyped()
          }}
        />
      </Field>
      {shown.length > 0 && (
        <ul className="max-h-64 divide-y overflow-y-auto rounded-lg border">
          {shown.map((name) => {
            const model = find(name)
            return (
              <li key={name}>
                <label className="flex cursor-pointer items-center gap-2.5 break-all px-3 py-2 touch:py-2.5">
                  <input
                    type="checkbox"
                    checked={!!model}
                    onChange={() => (model ? onChange(chosen.filter((other) => other !== model)) : add(name))}
                    className="size-4 shrink-0 accent-accent"
                  />
                  {name}
                </label>
                {model && (
                  <Figures
                    model={model}
                    onChange={(next) => onChange(chosen.map((other) => (other === model ? next : other)))}
                  />
                )}
              </li>
            )
          })}
          {matching.length > shown.length && (
            <li className="px-3 py-2 text-faint text-xs">{t.moreModels(matching.length - shown.length)}</li>
          )}
        </ul>
      )}
      {typed && !names.includes(typed) && (
        <Button icon={Plus} onClick={addTyped} className="max-w-full justify-self-start">
          <span className="truncate">{t.addTyped(typed)}</span>
        </Button>
      )}
    </div>
  )
}
