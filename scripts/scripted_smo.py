"""Train Weka's SMO on PKIP features with python-weka-wrapper3, and test it on held-out items.

python scripts/scripted_smo.py [BANK]
"""

import sys
from dataclasses import replace

from weka.classifiers import Classifier, Evaluation

import pkip_weka as pw

bank = pw.read_bank(*sys.argv[1:2]).labelled()
if bank.is_sample:
    print("The sample bank is model-written and model-labelled; its score is only an example.")
test = replace(bank, items=bank.items[::5])
train = replace(bank, items=tuple(item for n, item in enumerate(bank) if n % 5))

vectorizer = pw.PKIPVectorizer(top_k=8).fit(train.texts, train.labels)
train_data, test_data = (pw.to_instances(part, vectorizer=vectorizer) for part in (train, test))

smo = Classifier("weka.classifiers.functions.SMO", options=["-C", "1.0"])
smo.build_classifier(train_data)
evaluation = Evaluation(train_data)
evaluation.test_model(smo, test_data)
print(evaluation.summary("Every fifth item, held out; a row for each of an item's categories"))
