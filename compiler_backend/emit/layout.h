/* Where gclife's installed files are. An installation may be moved as a whole. */
#ifndef GCLIFE_LAYOUT_H
#define GCLIFE_LAYOUT_H

enum layout_folder {
	LAYOUT_PROGRAMS,
	LAYOUT_LIBRARIES,
	LAYOUT_HEADERS,
	LAYOUT_WRAPPERS,
	LAYOUT_DATA
};

/* A file in one of the folders, or with a null name the folder. Free it with g_free(). */
char *layout_path(enum layout_folder folder, const char *name);

#endif
