#ifndef VCS_EXPORT_H
#define VCS_EXPORT_H

/** Marks a function that the library exports. All else in it is hidden. */
#ifdef __GNUC__
#define VCS_API __attribute__((visibility("default")))
#else
#define VCS_API
#endif

#ifdef __cplusplus
#define VCS_BEGIN_DECLS extern "C" {
#define VCS_END_DECLS }
#else
#define VCS_BEGIN_DECLS
#define VCS_END_DECLS
#endif

#endif
