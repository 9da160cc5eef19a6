-- A run has its solution's name itself.
DROP FUNCTION IF EXISTS solution_name;
