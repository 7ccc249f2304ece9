// SPDX-License-Identifier: MIT
/*
 * A program to profile: 240 frames of a turning triangle, drawn with GLES into no window.
 *
 *	cc -o triangle triangle.c -lEGL -lGLESv2
 */
#include <stdio.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>

#define FRAMES 240
#define SIZE 256

static const char vertex_shader[] =
	"#version 300 es\n"
	"uniform float turns;\n"
	"void main() {\n"
	"	float angle = 6.2832 * (turns + float(gl_VertexID) / 3.0);\n"
	"	gl_Position = vec4(cos(angle), sin(angle), 0.0, 1.0);\n"
	"}\n";

static const char fragment_shader[] = "#version 300 es\n"
				      "out lowp vec4 colour;\n"
				      "void main() { colour = vec4(1.0, 0.5, 0.0, 1.0); }\n";

static EGLSurface open_surface(EGLDisplay display)
{
	static const EGLint wanted[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
					 EGL_OPENGL_ES3_BIT, EGL_NONE };
	static const EGLint size[] = { EGL_WIDTH, SIZE, EGL_HEIGHT, SIZE, EGL_NONE };
	static const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE };
	EGLContext context;
	EGLSurface surface;
	EGLConfig config;
	EGLint found;

	if (!eglInitialize(display, NULL, NULL) ||
	    !eglChooseConfig(display, wanted, &config, 1, &found) || !found)
		return EGL_NO_SURFACE;
	surface = eglCreatePbufferSurface(display, config, size);
	context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
	return eglMakeCurrent(display, surface, surface, context) ? surface : EGL_NO_SURFACE;
}

static void attach(GLuint program, GLenum stage, const char *source)
{
	GLuint shader = glCreateShader(stage);

	glShaderSource(shader, 1, &source, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
}

int main(void)
{
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	EGLSurface surface = open_surface(display);
	GLuint program;

	if (surface == EGL_NO_SURFACE) {
		fprintf(stderr, "triangle: Mesa gave no GLES 3 context (%#x)\n", eglGetError());
		return 1;
	}
	program = glCreateProgram();
	attach(program, GL_VERTEX_SHADER, vertex_shader);
	attach(program, GL_FRAGMENT_SHADER, fragment_shader);
	glLinkProgram(program);
	glUseProgram(program);
	for (int frame = 0; frame < FRAMES; frame++) {
		glClear(GL_COLOR_BUFFER_BIT);
		glUniform1f(glGetUniformLocation(program, "turns"), (float)frame / FRAMES);
		glDrawArrays(GL_TRIANGLES, 0, 3);
		eglSwapBuffers(display, surface);
	}
	return glGetError() != GL_NO_ERROR;
}
