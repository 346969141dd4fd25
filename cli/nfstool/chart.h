/* The tables of `nfstool report`. On a terminal they have bars, and fit the window. */
#ifndef CLI_NFSTOOL_CHART_H
#define CLI_NFSTOOL_CHART_H

#include "tally.h"

/* Begins the report. Each later row is shown as a share of `total`. */
void chart_begin(const char *title, struct sum total);
void chart_heading(const char *heading);
void chart_row(const char *label, struct sum sum);

#endif
