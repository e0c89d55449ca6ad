"""From readable text to tokens: conversion, segmentation, stopwords and phrases."""
