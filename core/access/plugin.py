from core.access import receipts
from core.access.models import Receipt
from core.runs import erasure

erasure.register(Receipt, "run", receipts.blank)
erasure.erasing.connect(receipts.blank_customers)
