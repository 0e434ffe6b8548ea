/*
 * A babeltrace2 filter for one stream. Where the stream cannot be decoded it ends, so that the
 * others are still read to their ends.
 */
#ifndef GCLIFE_FAULT_FILTER_H
#define GCLIFE_FAULT_FILTER_H

#include "graph.h"

/* The port that gives what `stream` does, or null. The graph's first fault goes to `fault`. */
const bt_port_output *fault_filter_add(bt_graph *graph, const bt_port_output *stream,
                                       GError **fault);

#endif
