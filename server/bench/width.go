package main

type widthCommand struct{}
