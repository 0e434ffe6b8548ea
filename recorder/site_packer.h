/*
 * Turns the `stack` and `site` records of a process with very many stacks into `stacked_sites`
 * records; see format/stacked_sites.h. Those refer to earlier sites, so they suit only a session
 * that keeps all of its events.
 */
#ifndef GCLIFE_SITE_PACKER_H
#define GCLIFE_SITE_PACKER_H

#include "format/record.h"

struct site_packer;

typedef void site_packer_output(void *data, const struct record *record);

struct site_packer *site_packer_new(void);
/*
 * Takes each record of one process, and gives `output` records that say the same in the same order.
 * It holds stacks and sites back until a record of another kind comes, such as a flush.
 */
void site_packer_take(struct site_packer *packer, const struct record *record,
                      site_packer_output *output, void *data);
/* Accepts null. */
void site_packer_free(struct site_packer *packer);

#endif
