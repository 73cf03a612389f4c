-- A reminder, a timed task or a webhook. The lock of the project's index covers its rows.
CREATE TABLE schedules (
    id uuid PRIMARY KEY,
    project uuid NOT NULL REFERENCES projects,
    -- The chat may be deleted or move away, and the schedule stays.
    chat uuid NOT NULL,
    owner uuid NOT NULL REFERENCES people,
    due timestamptz,
    -- As the project's index shows it.
    record text NOT NULL,
    -- The job that will fire it, once it is nearly due.
    job bigint,
    -- Of a webhook's secret.
    digest bytea
);
CREATE INDEX ON schedules (due) WHERE due IS NOT NULL;
CREATE INDEX ON schedules (project, owner);
CREATE INDEX ON schedules (chat);

-- The events that a webhook has taken, by the id of the task that each started.
CREATE TABLE hook_events (
    task uuid PRIMARY KEY,
    schedule uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
    chat uuid NOT NULL,
    at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON hook_events (schedule, at);

CREATE TABLE time_zones (
    person uuid PRIMARY KEY REFERENCES people,
    zone text NOT NULL
);
