-- From format 1 to format 2. Files are read differently now, so the study must be loaded again.
alter table zones add beyond_source float8;
drop table records cascade;
create table switches (name text primary key, is_on boolean not null);
create table applied_models (owner text primary key, payload bytea not null);
create table coverage (key text primary key, gap text not null, has_gaps boolean not null);
delete from study;
delete from builds;
