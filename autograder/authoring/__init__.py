"""Tools for a problem's author: starting one, previewing it and testing it."""
