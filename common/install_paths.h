/* Where gclife's installed files are. An installation may be moved as a whole. */
#ifndef GCLIFE_INSTALL_PATHS_H
#define GCLIFE_INSTALL_PATHS_H

enum install_folder {
	INSTALL_PROGRAMS,
	INSTALL_LIBRARIES,
	INSTALL_HEADERS,
	INSTALL_WRAPPERS,
	INSTALL_DATA
};

/* A file in one of the folders, or with a null name the folder. Free it with g_free(). */
char *install_path(enum install_folder folder, const char *name);

#endif
