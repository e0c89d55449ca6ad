"""The job of `w2v score` with cntext: TABLE COLUMN DICTIONARY VECTORS AXIS OUTPUT."""

import sys

import cntext
import pandas
from gensim.models import KeyedVectors

table, column, dictionary, vectors, poles, output = sys.argv[1:]
frame = pandas.read_csv(table)
words = pandas.read_csv(dictionary).groupby("category").word.agg(list).to_dict()
keyed = KeyedVectors.load_word2vec_format(vectors, binary=True)
axis = cntext.generate_concept_axis(keyed, *(pole.split() for pole in poles.split("/")))
texts = frame[column].fillna("")
counts = pandas.DataFrame([cntext.sentiment(text, words) for text in texts])
for category in words:
    frame[category] = counts[f"{category}_num"] / counts.word_num
frame["axis"] = [cntext.project_text(keyed, text, axis, cosine=True) for text in texts]
frame.to_csv(output, index=False)
