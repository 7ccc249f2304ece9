// SPDX-License-Identifier: MIT
/* Makes any GL or GLES driver seem to have the two extensions. */
#include <dlfcn.h>

#include "gl.h"
#include "tools/capture/gl_context.h"
#include "tools/capture/hooks.h"
#include "tools/capture/symbols.h"

#define GL_NUM_EXTENSIONS 0x821d
#define AMD_EXTENSION "GL_AMD_performance_monitor"
#define INTEL_EXTENSION "GL_INTEL_performance_query"
/* RenderDoc uses Intel's extension only if the renderer's name holds that word. */
#define RENDERER_SUFFIX "(perfcntr, through INTEL_performance_query)"

static const char *const extensions[] = { AMD_EXTENSION, INTEL_EXTENSION };
static __thread GLenum raised;

void gl_raise(GLenum error)
{
	if (!raised)
		raised = error;
}

/* Adds @words unless @text has them. GL's strings last, so each result is kept. */
static const char *append(const char *text, const char *words)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct names kept;
	size_t length = strlen(text);
	char *longer;
	int index;

	if (strstr(text, words) ||
	    asprintf(&longer, length && text[length - 1] != ' ' ? "%s %s" : "%s%s", text, words) <
		    0)
		return text;
	pthread_mutex_lock(&lock);
	index = perfcntr_names_add(&kept, longer);
	text = index < 0 ? text : kept.list.at[index];
	pthread_mutex_unlock(&lock);
	free(longer);
	return text;
}

static bool is_renderdoc(void)
{
	void *library = dlopen("librenderdoc.so", RTLD_LAZY | RTLD_NOLOAD);

	if (library)
		dlclose(library);
	else
		dlerror();
	return library;
}

static const GLubyte *get_string(const GLubyte *(*next)(GLenum), GLenum name)
{
	const char *text = (const char *)next(name);
	static bool logged;

	if (text && name == GL_EXTENSIONS && offer_get())
		text = append(append(text, AMD_EXTENSION), INTEL_EXTENSION);
	if (text && name == GL_RENDERER && is_renderdoc() && offer_get()) {
		text = append(text, RENDERER_SUFFIX);
		if (!__atomic_exchange_n(&logged, true, __ATOMIC_RELAXED))
			perfcntr_note("RenderDoc is told that the renderer is '%s'", text);
	}
	return (const GLubyte *)text;
}

static void *driver_function(const char *name);

/* Lists the extensions that this context lacks, after its own @count. Returns how many. */
static GLuint find_missing(GLint count, const char **missing)
{
	const GLubyte *(*extension_at)(GLenum, GLuint) = driver_function("glGetStringi");
	GLuint found = 0;

	for (size_t i = 0; extension_at && i < ARRAY_SIZE(extensions); i++) {
		GLint at = 0;

		for (; at < count; at++) {
			const char *name = (const char *)extension_at(GL_EXTENSIONS, at);

			if (name && !strcmp(name, extensions[i]))
				break;
		}
		if (at == count)
			missing[found++] = extensions[i];
	}
	return found;
}

static const GLubyte *get_string_at(const GLubyte *(*next)(GLenum, GLuint), GLenum name,
				    GLuint index)
{
	void (*get)(GLenum, GLint *) = driver_function("glGetIntegerv");
	const char *missing[ARRAY_SIZE(extensions)];
	GLint count = -1;

	if (name == GL_EXTENSIONS && get && offer_get())
		get(GL_NUM_EXTENSIONS, &count);
	if (count >= 0 && index >= (GLuint)count && index - count < find_missing(count, missing))
		return (const GLubyte *)missing[index - count];
	return next(name, index);
}

static void get_integer(void (*next)(GLenum, GLint *), GLenum name, GLint *value)
{
	void (*get)(GLenum, GLint *) = NULL;
	const char *missing[ARRAY_SIZE(extensions)];
	GLint count = -1;

	if (name >= GL_PERFQUERY_QUERY_NAME_LENGTH_MAX_INTEL &&
	    name <= GL_PERFQUERY_GPA_EXTENDED_COUNTERS_INTEL && offer_get()) {
		*value = name == GL_PERFQUERY_GPA_EXTENDED_COUNTERS_INTEL   ? GL_FALSE :
			 name == GL_PERFQUERY_COUNTER_DESC_LENGTH_MAX_INTEL ? GL_DESCRIPTION_SIZE :
									      GL_NAME_SIZE;
		return;
	}
	if (name == GL_NUM_EXTENSIONS && offer_get())
		get = driver_function("glGetIntegerv");
	if (!get) {
		next(name, value);
		return;
	}
	get(name, &count);
	if (count >= 0)
		*value = count + (GLint)find_missing(count, missing);
}

static void get_boolean(void (*next)(GLenum, GLboolean *), GLenum name, GLboolean *value)
{
	if (name == GL_PERFQUERY_GPA_EXTENDED_COUNTERS_INTEL && offer_get())
		*value = GL_FALSE;
	else
		next(name, value);
}

static GLenum get_error(GLenum (*next)(void))
{
	GLenum error = raised;

	raised = GL_NO_ERROR;
	return error ? error : next();
}

#define FUNCTIONS(X)                                                                        \
	X(const GLubyte *, glGetString, get_string, (GLenum name), name)                    \
	X(const GLubyte *, glGetStringi, get_string_at, (GLenum name, GLuint at), name, at) \
	X(void, glGetIntegerv, get_integer, (GLenum pname, GLint * data), pname, data)      \
	X(void, glGetBooleanv, get_boolean, (GLenum pname, GLboolean * data), pname, data)  \
	X(GLenum, glGetError, get_error, (void))                                            \
	HOOK_CONTEXTS(X)                                                                    \
	HOOK_FINDERS(X)

FUNCTIONS(HOOK)

static const struct hook hooks[] = { FUNCTIONS(HOOK_ENTRY){ 0 } };

/* The function itself, not our stand-in. Every GL library's copy leads to the current context. */
static void *driver_function(const char *name)
{
	static const char *const finders[] = { "eglGetProcAddress", "glXGetProcAddressARB",
					       "glXGetProcAddress" };
	void *found = hook_target(hooks, name);

	for (size_t i = 0; !found && i < ARRAY_SIZE(finders); i++) {
		void *(*find)(const char *) = hook_target(hooks, finders[i]);

		if (find)
			return find(name);
	}
	return found ?: symbol_of_gl(name);
}

static void *find_function(const struct gl_function *function, const char *name)
{
	while (function->name && strcmp(function->name, name) != 0)
		function++;
	return function->address;
}

void *gl_stand_in(const char *name, void *found)
{
	void *ours;

	if (!found || !link_setup)
		return found;
	ours = find_function(amd_functions, name) ?: find_function(intel_functions, name);
	if (ours)
		return offer_get() ? ours : found;
	return hook_stand_in(hooks, name, found);
}
