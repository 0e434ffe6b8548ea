/* Checks resident memory against the limit of `gclife check --max-rss`. */
#ifndef GCLIFE_MEMORY_LIMIT_H
#define GCLIFE_MEMORY_LIMIT_H

#include "verdict.h"

/* Appends a line. The limit is on each process's peak, without gclife's own part. */
enum verdict memory_limit_judge(const struct model *model, double most, GString *text);

#endif
