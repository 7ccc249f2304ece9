// SPDX-License-Identifier: MIT
/* An OpenGL ES program whose work is known exactly. See docs/testing.md. */
#include <string.h>

#include "arguments.h"
#include "gles_client.h"

#include <GLES2/gl2ext.h>

/* Small enough for one tile, since a draw is run again for each. */
#define SIDE 32

static const char usage[] = "usage: gles-client draw VERTICES FRAMES\n"
			    "       gles-client label VERTICES FRAMES\n"
			    "       gles-client query VERTICES PREFIX\n"
			    "       gles-client time QUERIES PREFIX";

static void check_egl(int succeeded, const char *what)
{
	if (!succeeded)
		errx(1, "cannot %s: EGL error %#x", what, eglGetError());
}

static EGLSurface make_current(EGLDisplay display)
{
	static const EGLint wanted[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
					 EGL_OPENGL_ES2_BIT, EGL_NONE };
	static const EGLint size[] = { EGL_WIDTH, SIDE, EGL_HEIGHT, SIDE, EGL_NONE };
	static const EGLint version[] = { EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE };
	EGLContext context;
	EGLSurface surface;
	EGLConfig config;
	EGLint count;

	check_egl(eglInitialize(display, NULL, NULL), "open the display");
	check_egl(eglChooseConfig(display, wanted, &config, 1, &count) && count, "find a config");
	surface = eglCreatePbufferSurface(display, config, size);
	check_egl(surface != EGL_NO_SURFACE, "make a surface");
	context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
	check_egl(context && eglMakeCurrent(display, surface, surface, context), "make a context");
	return surface;
}

static void attach_shader(GLuint program, GLenum stage, const char *source)
{
	GLuint shader = glCreateShader(stage);

	glShaderSource(shader, 1, &source, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
	glDeleteShader(shader);
}

static void use_plain_program(void)
{
	GLuint program = glCreateProgram();

	attach_shader(program, GL_VERTEX_SHADER,
		      "void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1.0; }");
	attach_shader(program, GL_FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(1); }");
	glLinkProgram(program);
	glUseProgram(program);
}

/* Points, because Mesa rounds the vertices of other primitives down to whole ones. */
static void draw_frames(EGLDisplay display, EGLSurface surface, GLsizei vertices, uint32_t frames)
{
	for (uint32_t i = 0; i < frames; i++) {
		glDrawArrays(GL_POINTS, 0, vertices);
		/* Swapping a pbuffer submits nothing. */
		glFinish();
		check_egl(eglSwapBuffers(display, surface), "swap");
	}
}

/* One draw outside any group, one in "outer", and two in "inner" within that. Nothing flushes. */
static void draw_in_groups(EGLDisplay display, EGLSurface surface, GLsizei vertices,
			   uint32_t frames)
{
	PFNGLPUSHDEBUGGROUPKHRPROC push = (void *)eglGetProcAddress("glPushDebugGroupKHR");
	PFNGLPOPDEBUGGROUPKHRPROC pop = (void *)eglGetProcAddress("glPopDebugGroupKHR");

	for (uint32_t i = 0; i < frames; i++) {
		glDrawArrays(GL_POINTS, 0, vertices);
		push(GL_DEBUG_SOURCE_APPLICATION_KHR, 0, -1, "outer");
		glDrawArrays(GL_POINTS, 0, vertices);
		push(GL_DEBUG_SOURCE_APPLICATION_KHR, 0, 5, "innermost");
		glDrawArrays(GL_POINTS, 0, 2 * vertices);
		pop();
		pop();
		check_egl(eglSwapBuffers(display, surface), "swap");
	}
}

int main(int argc, char **argv)
{
	EGLDisplay display;
	EGLSurface surface;
	GLsizei vertices;
	GLenum error;

	if (argc != 4)
		errx(2, "%s", usage);
	vertices = (GLsizei)parse_count(argv[2]);
	display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
	surface = make_current(display);
	use_plain_program();
	if (!strcmp(argv[1], "draw"))
		draw_frames(display, surface, vertices, parse_count(argv[3]));
	else if (!strcmp(argv[1], "label"))
		draw_in_groups(display, surface, vertices, parse_count(argv[3]));
	else if (!strcmp(argv[1], "query"))
		query_counters(vertices, argv[3]);
	else if (!strcmp(argv[1], "time"))
		time_queries(parse_count(argv[2]), argv[3]);
	else
		errx(2, "%s", usage);

	error = glGetError();
	if (error)
		errx(1, "GL error %#x", error);
	eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
	eglTerminate(display);
	return 0;
}
