/* Writes metrics in Prometheus's text format. gclife-metrics(7) describes each of them. */
#ifndef GCLIFE_SERVE_METRICS_H
#define GCLIFE_SERVE_METRICS_H

#include "totals.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

void metrics_write(const struct scene *scene, const struct totals *totals, GString *out);

#endif
