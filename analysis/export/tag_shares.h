/* Divides each site's objects by their tags. The model counts by site and by tag, but not by both.
 */
#ifndef GCLIFE_TAG_SHARES_H
#define GCLIFE_TAG_SHARES_H

#include "report/report.h"

struct tag_share {
	const char *tag; /* empty for objects without one */
	struct tally tally;
};

/* Call this before the trace is read. It sets the interests that it needs. */
struct tag_shares *tag_shares_new(struct interests *interests);
/* Call this after reading. Where events were overwritten, the summaries give the shares. */
void tag_shares_close(struct tag_shares *shares, struct model *model);
void tag_shares_free(struct tag_shares *shares);

/* Returns a new array of struct tag_share, in whole numbers that add up to the row's tally. */
GArray *tag_shares_of(const struct row *row);

#endif
