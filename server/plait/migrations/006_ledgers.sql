ALTER TABLE projects ADD name text NOT NULL DEFAULT '', ADD agent_off boolean NOT NULL DEFAULT false;

-- One row for each request to a model. It names no chat and outlives whatever it does name.
CREATE TABLE charges (
    id uuid PRIMARY KEY,
    at timestamptz NOT NULL,
    person uuid NOT NULL,
    project uuid NOT NULL,
    provider text NOT NULL,
    model text NOT NULL,
    purpose text NOT NULL,
    input bigint NOT NULL,
    output bigint NOT NULL,
    cost numeric NOT NULL,
    estimated boolean NOT NULL
);

-- A request under way: the charge that it becomes if its worker falls silent, and the most that it can come to.
CREATE TABLE reservations (
    LIKE charges INCLUDING INDEXES,
    held_tokens bigint NOT NULL,
    held_cost numeric NOT NULL,
    renewed timestamptz NOT NULL DEFAULT now()
);

-- Sums of the charges, so that neither a report nor a limit reads them one by one. Days are UTC's.
CREATE TABLE daily_usage (
    day date,
    person uuid,
    project uuid,
    provider text,
    model text,
    requests bigint NOT NULL,
    estimated bigint NOT NULL,
    input bigint NOT NULL,
    output bigint NOT NULL,
    cost numeric NOT NULL,
    PRIMARY KEY (day, person, project, provider, model)
);
CREATE INDEX ON daily_usage (person, day);
CREATE INDEX ON daily_usage (project, day);

CREATE TABLE monthly_usage (
    month date,
    person uuid,
    project uuid,
    tokens bigint NOT NULL,
    cost numeric NOT NULL,
    PRIMARY KEY (month, person, project)
);
CREATE INDEX ON monthly_usage (month, project);

CREATE FUNCTION month_of(timestamptz) RETURNS date IMMUTABLE LANGUAGE sql
RETURN date_trunc('month', $1 AT TIME ZONE 'UTC')::date;

CREATE FUNCTION sum_charges() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO daily_usage AS d
    SELECT (at AT TIME ZONE 'UTC')::date, person, project, provider, model,
        count(*), count(*) FILTER (WHERE estimated), sum(input), sum(output), sum(cost)
    FROM added GROUP BY 1, 2, 3, 4, 5
    ON CONFLICT (day, person, project, provider, model) DO UPDATE SET
        requests = d.requests + excluded.requests, estimated = d.estimated + excluded.estimated,
        input = d.input + excluded.input, output = d.output + excluded.output, cost = d.cost + excluded.cost;
    INSERT INTO monthly_usage AS m
    SELECT month_of(at), person, project, sum(input + output), sum(cost) FROM added GROUP BY 1, 2, 3
    ON CONFLICT (month, person, project) DO UPDATE SET
        tokens = m.tokens + excluded.tokens, cost = m.cost + excluded.cost;
    RETURN NULL;
END $$;

CREATE TRIGGER sum_charges AFTER INSERT ON charges REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION sum_charges();

-- The subject is a person, a project or, as all zeros, the site.
CREATE TABLE spending_limits (
    scope text CHECK (scope IN ('person', 'project', 'site')),
    subject uuid,
    cost numeric,
    tokens bigint,
    PRIMARY KEY (scope, subject)
);

-- Names are copied in, so that an entry reads the same after a rename or a deletion.
CREATE TABLE audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    actor uuid,
    actor_name text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL,
    project uuid,
    chat uuid
);
CREATE INDEX ON audit (project, id);

-- A new value gets a new id, which voids approvals given for the old one.
CREATE TABLE secrets (
    id uuid PRIMARY KEY,
    person uuid REFERENCES people ON DELETE CASCADE,
    project uuid REFERENCES projects ON DELETE CASCADE,
    name text NOT NULL,
    sealed bytea NOT NULL,
    author text NOT NULL,
    stored timestamptz NOT NULL DEFAULT now(),
    CHECK ((person IS NULL) <> (project IS NULL)),
    UNIQUE NULLS NOT DISTINCT (person, project, name)
);
CREATE INDEX ON secrets (project);
