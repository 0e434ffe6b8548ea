/*
 * A babeltrace2 filter for one stream. If the stream cannot be decoded, the filter ends it there,
 * so that the other streams are still read to their ends.
 */
#ifndef GCLIFE_FAULT_FILTER_H
#define GCLIFE_FAULT_FILTER_H

#include "graph.h"

/*
 * Connects a filter to `stream`, and returns the filter's output port, or null. The first error in
 * any of the graph's streams is stored in `fault`.
 */
const bt_port_output *fault_filter_add(bt_graph *graph, const bt_port_output *stream,
                                       GError **fault);

#endif
