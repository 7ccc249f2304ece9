#include "other.xml"
