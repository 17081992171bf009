-- From format 1 to format 2. Files are read differently now, so the study must be loaded again.
alter table zones add beyond_source float8;
delete from study;
delete from builds;
