/* --help, written from the tables of commands and settings. */
#pragma once

#include "cli/command.h"

#include <stdio.h>

void bf_print_overview(FILE *);
void bf_print_command_help(const bf_command *);
