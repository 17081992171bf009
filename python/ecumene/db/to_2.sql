-- From format 1 to format 2. Files are read differently now, so the study must be loaded again.
alter table zones add beyond_source float8;
drop table records cascade;
create table switches (name text primary key, is_on boolean not null);
create table applied_models (owner text primary key, payload bytea not null);
create table coverage (key text primary key, gap text not null, has_gaps boolean not null);
delete from study;
create table scopes (scope text, part text, fingerprint text not null, primary key (scope, part));
-- Zones are now indexed level by level.
delete from parts where starts_with(part, 'index:');
truncate zone_runs, zone_cover, land;
drop table builds;
create unlogged table builds (model text, part text, fingerprint text not null, primary key (model, part));
alter table zones set (parallel_workers = 0);
alter table census set (parallel_workers = 0);
alter table zone_runs set (parallel_workers = 0);
