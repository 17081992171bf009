-- Run once by the database's administrator. Ecumene itself needs no superuser.
\getenv password ECUMENE_PASSWORD
create role ecumene login password :'password';
create database ecumene owner ecumene;
\connect ecumene
create extension postgis_raster cascade;
