/* Fills in the structure of format/runtime_view.h. */
#ifndef GCLIFE_VIEW_H
#define GCLIFE_VIEW_H

/* Call this before objects are tracked. Needs the records lock. */
void view_publish(void);

#endif
