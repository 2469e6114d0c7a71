//! Common clinical abbreviations, which a model of general English does not know.

/// Only those with one usual meaning in a note. Case matters, since "dm" and "ha" are other things.
const ABBREVIATIONS: &[(&str, &str)] = &[
    ("AAA", "abdominal aortic aneurysm"),
    ("ADHD", "attention deficit hyperactivity disorder"),
    ("AF", "atrial fibrillation"),
    ("AFib", "atrial fibrillation"),
    ("AKI", "acute kidney injury"),
    ("bid", "twice a day"),
    ("BID", "twice a day"),
    ("BMI", "body mass index"),
    ("BP", "blood pressure"),
    ("BPH", "benign prostatic hyperplasia"),
    ("c/o", "complains of"),
    ("CABG", "coronary artery bypass graft"),
    ("CAD", "coronary artery disease"),
    ("CBC", "complete blood count"),
    ("CHF", "congestive heart failure"),
    ("CKD", "chronic kidney disease"),
    ("COPD", "chronic obstructive pulmonary disease"),
    ("CP", "chest pain"),
    ("CVA", "stroke"),
    ("CXR", "chest X-ray"),
    ("DJD", "degenerative joint disease"),
    ("DM", "diabetes mellitus"),
    ("DOE", "dyspnea on exertion"),
    ("DVT", "deep vein thrombosis"),
    ("Dx", "diagnosis"),
    ("ECG", "electrocardiogram"),
    ("EKG", "electrocardiogram"),
    ("ESRD", "end-stage renal disease"),
    ("ETOH", "alcohol"),
    ("EtOH", "alcohol"),
    ("f/u", "follow-up"),
    ("FHx", "family history"),
    ("Fx", "fracture"),
    ("GERD", "gastroesophageal reflux disease"),
    ("GI", "gastrointestinal"),
    ("GU", "genitourinary"),
    ("h/o", "history of"),
    ("H/O", "history of"),
    ("HA", "headache"),
    ("HLD", "hyperlipidemia"),
    ("HTN", "hypertension"),
    ("hx", "history"),
    ("Hx", "history"),
    ("IBS", "irritable bowel syndrome"),
    ("IDDM", "insulin-dependent diabetes mellitus"),
    ("IM", "intramuscular"),
    ("LBP", "low back pain"),
    ("LLE", "left lower extremity"),
    ("LOC", "loss of consciousness"),
    ("LUE", "left upper extremity"),
    ("MI", "myocardial infarction"),
    ("MVA", "motor vehicle accident"),
    ("N/V", "nausea and vomiting"),
    ("NAD", "no acute distress"),
    ("NKA", "no known allergies"),
    ("NKDA", "no known drug allergies"),
    ("OA", "osteoarthritis"),
    ("OSA", "obstructive sleep apnea"),
    ("PMH", "past medical history"),
    ("PO", "by mouth"),
    ("prn", "as needed"),
    ("PRN", "as needed"),
    ("Pt", "patient"),
    ("pt", "patient"),
    ("PTSD", "post-traumatic stress disorder"),
    ("PVD", "peripheral vascular disease"),
    ("qd", "daily"),
    ("QD", "daily"),
    ("qhs", "at bedtime"),
    ("qid", "four times a day"),
    ("QID", "four times a day"),
    ("RLE", "right lower extremity"),
    ("RUE", "right upper extremity"),
    ("s/p", "status post"),
    ("S/P", "status post"),
    ("SOB", "shortness of breath"),
    ("T1DM", "type 1 diabetes mellitus"),
    ("T2DM", "type 2 diabetes mellitus"),
    ("TIA", "transient ischemic attack"),
    ("tid", "three times a day"),
    ("TID", "three times a day"),
    ("URI", "upper respiratory infection"),
    ("UTI", "urinary tract infection"),
    ("w/o", "without"),
    ("WNL", "within normal limits"),
    ("y/o", "year old"),
];

pub(super) fn spelled_out(text: &str) -> String {
    let pieces = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '/');
    pieces.map(with_meaning).collect()
}

/// Takes a word, or several between slashes, and the mark after it.
fn with_meaning(piece: &str) -> String {
    let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
    let meaning = |word| {
        ABBREVIATIONS
            .iter()
            .find(|(short, _)| *short == word)
            .map(|(_, long)| *long)
    };
    let parts = || Vec::from_iter(word.split('/').map(|part| meaning(part).unwrap_or(part)));
    meaning(word).map_or_else(|| parts().join("/"), str::to_owned) + &piece[word.len()..]
}
