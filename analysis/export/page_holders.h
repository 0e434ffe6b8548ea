/* The page's holders, which are those of `gclife holders`. page/holders.js reads them. */
#ifndef GCLIFE_PAGE_HOLDERS_H
#define GCLIFE_PAGE_HOLDERS_H

#include "heap/holders.h"
#include "page_rows.h"

/* How many levels of the holders the page shows. */
enum { PAGE_HOLDER_DEPTH = 8 };

/* Returns the roots and the groups of roots. Those that do not fit are summed into a last one. */
json_t *page_holders_json(const struct holders *holders, const struct page_rows *rows);

#endif
