/* Finds gclife's installed files, also after the installation has been moved as a whole. */
#ifndef GCLIFE_INSTALL_PATHS_H
#define GCLIFE_INSTALL_PATHS_H

enum install_folder {
	INSTALL_PROGRAMS,
	INSTALL_LIBRARIES,
	INSTALL_HEADERS,
	INSTALL_WRAPPERS,
	INSTALL_DATA
};

/* Returns the path of a file, or of the folder itself if `name` is null. Free it with g_free(). */
char *install_path(enum install_folder folder, const char *name);

#endif
