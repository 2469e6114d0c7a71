<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE collection SYSTEM "BioC.dtd">
<collection>
<source>Invented</source><date></date><key></key>
<document>
<id>910000001</id>
<passage><offset>0</offset><text>Velorin-induced hepatitis in a patient with gout.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900001</infon><location offset="0" length="7"/><text>Velorin</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900002</infon><location offset="16" length="9"/><text>hepatitis</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900003</infon><location offset="44" length="4"/><text>gout</text></annotation>
</passage>
<passage><offset>50</offset><text>A 58-year-old man took velorin for gout. After six weeks he developed jaundice, and a biopsy showed acute hepatitis. He had never drunk alcohol. The liver injury resolved once velorin was replaced by tarquinol.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900003</infon><location offset="85" length="4"/><text>gout</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900004</infon><location offset="120" length="8"/><text>jaundice</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900906</infon><location offset="136" length="6"/><text>biopsy</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900002</infon><location offset="150" length="15"/><text>acute hepatitis</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900005</infon><location offset="186" length="7"/><text>alcohol</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900001</infon><location offset="226" length="7"/><text>velorin</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900007</infon><location offset="250" length="9"/><text>tarquinol</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900001</infon><infon key="Disease">D9900002</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900001</infon><infon key="Disease">D9900004</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900005</infon><infon key="Disease">D9900002</infon></relation>
</document>
<document>
<id>910000002</id>
<passage><offset>0</offset><text>Zanaprost protects rats from dorvamycin nephrotoxicity.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900008</infon><location offset="0" length="9"/><text>Zanaprost</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900009</infon><location offset="29" length="10"/><text>dorvamycin</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900010</infon><location offset="40" length="14"/><text>nephrotoxicity</text></annotation>
</passage>
<passage><offset>56</offset><text>Dorvamycin (DVM) is effective against sarcoma but damages the kidney. Rats given DVM developed proteinuria and acute renal failure, with a fourfold rise in creatinine. Pretreatment with zanaprost halved the extent of tubular necrosis.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900009</infon><location offset="56" length="10"/><text>Dorvamycin</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900009</infon><location offset="68" length="3"/><text>DVM</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900011</infon><location offset="94" length="7"/><text>sarcoma</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900906</infon><location offset="118" length="6"/><text>kidney</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900009</infon><location offset="137" length="3"/><text>DVM</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900013</infon><location offset="167" length="19"/><text>acute renal failure</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900014</infon><location offset="212" length="10"/><text>creatinine</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900008</infon><location offset="242" length="9"/><text>zanaprost</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900015</infon><location offset="281" length="8"/><text>necrosis</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900008</infon><infon key="Disease">D9900013</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900009</infon><infon key="Disease">D9900011</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900009</infon><infon key="Disease">D9900013</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900009</infon><infon key="Disease">D9900015</infon></relation>
</document>
<document>
<id>910000003</id>
<passage><offset>0</offset><text>Seizures after an overdose of lumeprazant.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900016</infon><location offset="0" length="8"/><text>Seizures</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900908</infon><location offset="18" length="8"/><text>overdose</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900017</infon><location offset="30" length="11"/><text>lumeprazant</text></annotation>
</passage>
<passage><offset>43</offset><text>A student with insomnia swallowed forty tablets of lumeprazant. She had three generalised convulsions and was in a coma for nine hours. Brelazepam stopped the seizures. There was no history of epilepsy.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900018</infon><location offset="58" length="8"/><text>insomnia</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900907</infon><location offset="83" length="7"/><text>tablets</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900017</infon><location offset="94" length="11"/><text>lumeprazant</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900016</infon><location offset="133" length="11"/><text>convulsions</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900019</infon><location offset="158" length="4"/><text>coma</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900020</infon><location offset="179" length="10"/><text>Brelazepam</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900016</infon><location offset="202" length="8"/><text>seizures</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900021</infon><location offset="236" length="8"/><text>epilepsy</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900017</infon><infon key="Disease">D9900016</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900017</infon><infon key="Disease">D9900019</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900907</infon><infon key="Disease">D9900908</infon></relation>
</document>
<document>
<id>910000004</id>
<passage><offset>0</offset><text>Cardiac and renal toxicity of high-dose ormetrexin.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900022|D9900010</infon><location offset="0" length="26"/><text>Cardiac and renal toxicity</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900023</infon><location offset="40" length="10"/><text>ormetrexin</text></annotation>
</passage>
<passage><offset>52</offset><text>We reviewed 112 children treated with ormetrexin for leukaemia. Nine developed cardiomyopathy and four had renal impairment. Nausea was common, but was controlled by pelsetron. No child died of heart failure.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900023</infon><location offset="90" length="10"/><text>ormetrexin</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900024</infon><location offset="105" length="9"/><text>leukaemia</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900025</infon><location offset="131" length="14"/><text>cardiomyopathy</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900010</infon><location offset="159" length="16"/><text>renal impairment</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900026</infon><location offset="177" length="6"/><text>Nausea</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900027</infon><location offset="218" length="9"/><text>pelsetron</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900028</infon><location offset="246" length="13"/><text>heart failure</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900023</infon><infon key="Disease">D9900010</infon></relation>
</document>
<document>
<id>910000005</id>
<passage><offset>0</offset><text>A trial of tarquinol for the prevention of migraine.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900007</infon><location offset="11" length="9"/><text>tarquinol</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900029</infon><location offset="43" length="8"/><text>migraine</text></annotation>
</passage>
<passage><offset>53</offset><text>Adults with frequent migraine received tarquinol or placebo for twelve weeks. Days with headache fell by a third on the drug. Adverse events, including dizziness, were no more frequent than with placebo.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900029</infon><location offset="74" length="8"/><text>migraine</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900007</infon><location offset="92" length="9"/><text>tarquinol</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900030</infon><location offset="141" length="8"/><text>headache</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900031</infon><location offset="205" length="9"/><text>dizziness</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900007</infon><infon key="Disease">D9900031</infon></relation>
</document>
<document>
<id>910000006</id>
<passage><offset>0</offset><text>Bradycardia and hypotension during sevrotaline infusion.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900032</infon><location offset="0" length="11"/><text>Bradycardia</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900033</infon><location offset="16" length="11"/><text>hypotension</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900034</infon><location offset="35" length="11"/><text>sevrotaline</text></annotation>
</passage>
<passage><offset>57</offset><text>Sevrotaline is used to sedate patients in intensive care. In 7 of 40 patients it caused marked bradycardia, and in 5 a fall in blood pressure that needed noradrenaline. Patients with diabetes were not at greater risk.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900034</infon><location offset="57" length="11"/><text>Sevrotaline</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900032</infon><location offset="152" length="11"/><text>bradycardia</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900033</infon><location offset="176" length="22"/><text>fall in blood pressure</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900035</infon><location offset="211" length="13"/><text>noradrenaline</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900036</infon><location offset="240" length="8"/><text>diabetes</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900034</infon><infon key="Disease">D9900032</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900034</infon><infon key="Disease">D9900033</infon></relation>
</document>
<document>
<id>910000007</id>
<passage><offset>0</offset><text>Felmoxadine and muscle pain: a cohort study.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900037</infon><location offset="0" length="11"/><text>Felmoxadine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900038</infon><location offset="16" length="11"/><text>muscle pain</text></annotation>
</passage>
<passage><offset>45</offset><text>Among 4,200 users of felmoxadine for chronic cough, myalgia was three times as frequent as in controls. Two users who also took clarvomycin developed rhabdomyolysis, which we attribute to both drugs. Serum potassium was normal.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900037</infon><location offset="66" length="11"/><text>felmoxadine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900039</infon><location offset="82" length="13"/><text>chronic cough</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900038</infon><location offset="97" length="7"/><text>myalgia</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900041</infon><location offset="195" length="14"/><text>rhabdomyolysis</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900042</infon><location offset="251" length="9"/><text>potassium</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900037</infon><infon key="Disease">D9900038</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900037</infon><infon key="Disease">D9900039</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900037</infon><infon key="Disease">D9900041</infon></relation>
</document>
<document>
<id>910000008</id>
<passage><offset>0</offset><text>β-Quellamine causes catalepsy in mice.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900043</infon><location offset="0" length="12"/><text>β-Quellamine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900044</infon><location offset="20" length="9"/><text>catalepsy</text></annotation>
</passage>
<passage><offset>39</offset><text>Mice were injected with β-quellamine, a candidate drug for schizophrenia. Doses above 5 µg caused catalepsy and tremor, and lowered striatal dopamine. Orphenadol reversed the catalepsy but not the tremor.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900043</infon><location offset="63" length="12"/><text>β-quellamine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900045</infon><location offset="98" length="13"/><text>schizophrenia</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900044</infon><location offset="137" length="9"/><text>catalepsy</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900047</infon><location offset="180" length="8"/><text>dopamine</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900048</infon><location offset="190" length="10"/><text>Orphenadol</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900044</infon><location offset="214" length="9"/><text>catalepsy</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900043</infon><infon key="Disease">D9900044</infon></relation>
</document>
<document>
<id>910000009</id>
<passage><offset>0</offset><text>Haemolytic anaemia associated with cefrotane.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900049</infon><location offset="0" length="18"/><text>Haemolytic anaemia</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900050</infon><location offset="35" length="9"/><text>cefrotane</text></annotation>
</passage>
<passage><offset>46</offset><text>A woman treated with cefrotane for pneumonia became pale and breathless on the eighth day. Tests showed immune haemolytic anaemia and raised bilirubin. A second course a year later again caused haemolysis, this time with thrombocytopenia.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900050</infon><location offset="67" length="9"/><text>cefrotane</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900051</infon><location offset="81" length="9"/><text>pneumonia</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900049</infon><location offset="150" length="25"/><text>immune haemolytic anaemia</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900017</infon><location offset="187" length="9"/><text>bilirubin</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900049</infon><location offset="240" length="10"/><text>haemolysis</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900053</infon><location offset="267" length="16"/><text>thrombocytopenia</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900050</infon><infon key="Disease">D9900049</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900050</infon><infon key="Disease">D9900053</infon></relation>
</document>
<document>
<id>910000010</id>
<passage><offset>0</offset><text>Does nordexifen raise the risk of venous thrombosis?</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900054</infon><location offset="5" length="10"/><text>nordexifen</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900055</infon><location offset="34" length="17"/><text>venous thrombosis</text></annotation>
</passage>
<passage><offset>53</offset><text>We followed 9,000 women with breast cancer. Deep vein thrombosis (DVT) was twice as frequent among those taking nordexifen, whereas stroke was not. Obesity added to the risk of DVT.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900056</infon><location offset="89" length="6"/><text>cancer</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900055</infon><location offset="97" length="20"/><text>Deep vein thrombosis</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900054</infon><location offset="165" length="10"/><text>nordexifen</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900057</infon><location offset="185" length="6"/><text>stroke</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900058</infon><location offset="201" length="7"/><text>Obesity</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900055</infon><location offset="230" length="3"/><text>DVT</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900054</infon><infon key="Disease">D9900055</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900054</infon><infon key="Disease">D9900057</infon></relation>
</document>
<document>
<id>910000011</id>
<passage><offset>0</offset><text>Optic and peripheral neuropathy after long treatment with linvazolid.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900059|D9900060</infon><location offset="0" length="31"/><text>Optic and peripheral neuropathy</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900061</infon><location offset="58" length="10"/><text>linvazolid</text></annotation>
</passage>
<passage><offset>70</offset><text>Two men took linvazolid for nine months for tuberculosis. Both had numbness of the feet, and then loss of vision. The optic neuropathy improved after withdrawal, but the peripheral neuropathy did not, in spite of vitamin B6.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900061</infon><location offset="83" length="10"/><text>linvazolid</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900062</infon><location offset="114" length="12"/><text>tuberculosis</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900064</infon><location offset="168" length="14"/><text>loss of vision</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900070</infon><location offset="188" length="16"/><text>optic neuropathy</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900060</infon><location offset="240" length="21"/><text>peripheral neuropathy</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900061</infon><infon key="Disease">D9900059</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900061</infon><infon key="Disease">D9900060</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900061</infon><infon key="Disease">D9900070</infon></relation>
</document>
<document>
<id>910000012</id>
<passage><offset>0</offset><text>Glucose control with marlexide in type 2 diabetes.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900066</infon><location offset="0" length="7"/><text>Glucose</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900067</infon><location offset="21" length="9"/><text>marlexide</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900036</infon><location offset="34" length="15"/><text>type 2 diabetes</text></annotation>
</passage>
<passage><offset>51</offset><text>Marlexide lowered fasting glucose in 300 adults with diabetes and hypertension. It caused mild hypoglycaemia in one in ten. We saw no pancreatitis and no liver damage.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900067</infon><location offset="51" length="9"/><text>Marlexide</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900066</infon><location offset="77" length="7"/><text>glucose</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900036</infon><location offset="104" length="8"/><text>diabetes</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900068</infon><location offset="117" length="12"/><text>hypertension</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900069</infon><location offset="146" length="13"/><text>hypoglycaemia</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900070</infon><location offset="185" length="12"/><text>pancreatitis</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900006</infon><location offset="211" length="6"/><text>damage</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900067</infon><infon key="Disease">D9900069</infon></relation>
</document>
<document>
<id>910000013</id>
<passage><offset>0</offset><text>Psychosis precipitated by QX-4471.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900087</infon><location offset="0" length="9"/><text>Psychosis</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900072</infon><location offset="26" length="7"/><text>QX-4471</text></annotation>
</passage>
<passage><offset>35</offset><text>A healthy volunteer in a study of QX-4471 became agitated on the third day and reported visual hallucinations. Screens for cocaine and alcohol were negative. The psychotic episode ended within two days, and six months later he had no sign of schizophrenia.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900072</infon><location offset="69" length="7"/><text>QX-4471</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900073</infon><location offset="123" length="21"/><text>visual hallucinations</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900074</infon><location offset="158" length="7"/><text>cocaine</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900005</infon><location offset="170" length="7"/><text>alcohol</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900071</infon><location offset="207" length="7"/><text>episode</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900045</infon><location offset="277" length="13"/><text>schizophrenia</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900005</infon><infon key="Disease">D9900045</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900072</infon><infon key="Disease">D9900071</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900072</infon><infon key="Disease">D9900073</infon></relation>
</document>
<document>
<id>910000014</id>
<passage><offset>0</offset><text>Ritrovanir prolongs the QT interval.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900075</infon><location offset="0" length="10"/><text>Ritrovanir</text></annotation>
</passage>
<passage><offset>37</offset><text>QT prolongation occurred in 12 of 60 patients given ritrovanir for viral hepatitis. One, who had hypokalaemia caused by furazemide, developed torsades de pointes. Intravenous magnesium ended the arrhythmia.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900076</infon><location offset="40" length="12"/><text>prolongation</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900075</infon><location offset="89" length="10"/><text>ritrovanir</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900077</infon><location offset="104" length="15"/><text>viral hepatitis</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900078</infon><location offset="134" length="12"/><text>hypokalaemia</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900079</infon><location offset="157" length="10"/><text>furazemide</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900080</infon><location offset="179" length="19"/><text>torsades de pointes</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900081</infon><location offset="212" length="9"/><text>magnesium</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900082</infon><location offset="232" length="10"/><text>arrhythmia</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900075</infon><infon key="Disease">D9900076</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900075</infon><infon key="Disease">D9900080</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900079</infon><infon key="Disease">D9900078</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900081</infon><infon key="Disease">D9900078</infon></relation>
</document>
<document>
<id>910000015</id>
<passage><offset>0</offset><text>A model of arthritis induced by pristalane.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900083</infon><location offset="11" length="9"/><text>arthritis</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900084</infon><location offset="32" length="10"/><text>pristalane</text></annotation>
</passage>
<passage><offset>44</offset><text>One injection of pristalane gave rats arthritis within two weeks, with oedema of the hind paws. Ibrofenac relieved the pain and swelling, but at the highest dose it produced gastric ulcers.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900084</infon><location offset="61" length="10"/><text>pristalane</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900083</infon><location offset="82" length="9"/><text>arthritis</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900085</infon><location offset="115" length="6"/><text>oedema</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900086</infon><location offset="140" length="9"/><text>Ibrofenac</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900087</infon><location offset="163" length="4"/><text>pain</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900085</infon><location offset="172" length="8"/><text>swelling</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900088</infon><location offset="218" length="14"/><text>gastric ulcers</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900084</infon><infon key="Disease">D9900083</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900084</infon><infon key="Disease">D9900085</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900086</infon><infon key="Disease">D9900088</infon></relation>
</document>
<document>
<id>910000016</id>
<passage><offset>0</offset><text>Hearing loss in infants treated with tobrazenole.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900089</infon><location offset="8" length="4"/><text>loss</text></annotation>
</passage>
<passage><offset>50</offset><text>Of 85 infants given tobrazenole for sepsis, six had sensorineural deafness at one year. Ototoxicity was related to the total dose, and not to jaundice or to the use of furazemide.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900090</infon><location offset="70" length="11"/><text>tobrazenole</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900098</infon><location offset="86" length="6"/><text>sepsis</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900089</infon><location offset="102" length="22"/><text>sensorineural deafness</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900089</infon><location offset="138" length="11"/><text>Ototoxicity</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900004</infon><location offset="192" length="8"/><text>jaundice</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900079</infon><location offset="218" length="10"/><text>furazemide</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900090</infon><infon key="Disease">D9900089</infon></relation>
</document>
<document>
<id>910000017</id>
<passage><offset>0</offset><text>Measuring velorin and norvelorin in plasma.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900001</infon><location offset="10" length="7"/><text>velorin</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900092</infon><location offset="22" length="10"/><text>norvelorin</text></annotation>
</passage>
<passage><offset>44</offset><text>We describe an assay for velorin and its metabolite norvelorin. Samples are extracted with methanol and separated in four minutes. Neither caffeine nor bilirubin interferes.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900001</infon><location offset="69" length="7"/><text>velorin</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900081</infon><location offset="96" length="10"/><text>norvelorin</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900093</infon><location offset="135" length="8"/><text>methanol</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900094</infon><location offset="183" length="8"/><text>caffeine</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900052</infon><location offset="196" length="9"/><text>bilirubin</text></annotation>
</passage>
</document>
<document>
<id>910000018</id>
<passage><offset>0</offset><text>Severe rash and fever with carbalotine.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900095</infon><location offset="7" length="4"/><text>rash</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900097</infon><location offset="27" length="11"/><text>carbalotine</text></annotation>
</passage>
<passage><offset>40</offset><text>Three weeks after starting carbalotine for epilepsy, a girl developed fever, a widespread skin eruption and hepatitis. All subsided when the drug was stopped. Her seizures have since been controlled by brelazepam.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900097</infon><location offset="67" length="11"/><text>carbalotine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900021</infon><location offset="83" length="8"/><text>epilepsy</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900096</infon><location offset="110" length="5"/><text>fever</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900095</infon><location offset="130" length="13"/><text>skin eruption</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900002</infon><location offset="148" length="9"/><text>hepatitis</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900016</infon><location offset="203" length="8"/><text>seizures</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900020</infon><location offset="242" length="10"/><text>brelazepam</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900020</infon><infon key="Disease">D9900002</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900097</infon><infon key="Disease">D9900002</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900097</infon><infon key="Disease">D9900095</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900097</infon><infon key="Disease">D9900096</infon></relation>
</document>
<document>
<id>910000019</id>
<passage><offset>0</offset><text>Memory impairment from scopalidine is reversed by donavezil.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900098</infon><location offset="0" length="17"/><text>Memory impairment</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900099</infon><location offset="23" length="11"/><text>scopalidine</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900100</infon><location offset="50" length="9"/><text>donavezil</text></annotation>
</passage>
<passage><offset>61</offset><text>Scopalidine caused amnesia in a maze test, a common model of dementia. Donavezil restored performance and raised cortical acetylcholine. At twice the effective dose it caused diarrhoea.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900099</infon><location offset="61" length="11"/><text>Scopalidine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900098</infon><location offset="80" length="7"/><text>amnesia</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900101</infon><location offset="122" length="8"/><text>dementia</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900102</infon><location offset="183" length="13"/><text>acetylcholine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900103</infon><location offset="236" length="9"/><text>diarrhoea</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900099</infon><infon key="Disease">D9900098</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900100</infon><infon key="Disease">D9900103</infon></relation>
</document>
<document>
<id>910000020</id>
<passage><offset>0</offset><text>Intracranial bleeding under warvaxaban.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900105</infon><location offset="28" length="10"/><text>warvaxaban</text></annotation>
</passage>
<passage><offset>40</offset><text>In a registry of patients with atrial fibrillation, warvaxaban prevented ischaemic stroke but doubled the rate of cerebral haemorrhage. The excess was greatest in those with renal failure or uncontrolled hypertension.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900106</infon><location offset="71" length="19"/><text>atrial fibrillation</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900105</infon><location offset="92" length="10"/><text>warvaxaban</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900057</infon><location offset="113" length="16"/><text>ischaemic stroke</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900104</infon><location offset="163" length="11"/><text>haemorrhage</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900010</infon><location offset="214" length="13"/><text>renal failure</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900068</infon><location offset="244" length="12"/><text>hypertension</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900105</infon><infon key="Disease">D9900104</infon></relation>
</document>
<document>
<id>910000021</id>
<passage><offset>0</offset><text>Zorvatinib-related hypertension and proteinuria.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900107</infon><location offset="0" length="10"/><text>Zorvatinib</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900068</infon><location offset="19" length="12"/><text>hypertension</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900012</infon><location offset="36" length="11"/><text>proteinuria</text></annotation>
</passage>
<passage><offset>49</offset><text>Zorvatinib was given to 45 patients with sarcoma. Half developed hypertension, which responded to amlorpine, and a fifth had proteinuria. Tumours shrank most in those whose blood pressure rose.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900107</infon><location offset="49" length="10"/><text>Zorvatinib</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900011</infon><location offset="90" length="7"/><text>sarcoma</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900068</infon><location offset="114" length="12"/><text>hypertension</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900108</infon><location offset="147" length="9"/><text>amlorpine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900012</infon><location offset="174" length="11"/><text>proteinuria</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900109</infon><location offset="187" length="7"/><text>Tumours</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900107</infon><infon key="Disease">D9900068</infon></relation>
</document>
<document>
<id>910000022</id>
<passage><offset>0</offset><text>Caffeine does not worsen tremor caused by lithavir.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900094</infon><location offset="0" length="8"/><text>Caffeine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900046</infon><location offset="25" length="6"/><text>tremor</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900110</infon><location offset="42" length="8"/><text>lithavir</text></annotation>
</passage>
<passage><offset>52</offset><text>Lithavir often causes a fine tremor in patients with bipolar disorder. In a crossover study, 200 mg of caffeine changed neither the tremor nor ratings of anxiety.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900110</infon><location offset="52" length="8"/><text>Lithavir</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900111</infon><location offset="113" length="8"/><text>disorder</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900094</infon><location offset="155" length="8"/><text>caffeine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900046</infon><location offset="184" length="6"/><text>tremor</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900112</infon><location offset="206" length="7"/><text>anxiety</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900094</infon><infon key="Disease">D9900111</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900110</infon><infon key="Disease">D9900046</infon></relation>
</document>
<document>
<id>910000023</id>
<passage><offset>0</offset><text>Pancreatitis following asparvase and prednavone.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900070</infon><location offset="0" length="12"/><text>Pancreatitis</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900113</infon><location offset="23" length="9"/><text>asparvase</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900114</infon><location offset="37" length="10"/><text>prednavone</text></annotation>
</passage>
<passage><offset>49</offset><text>A boy with leukaemia had abdominal pain and vomiting after his third dose of asparvase. Imaging confirmed acute pancreatitis. Prednavone was continued without harm to the pancreas, though it caused hyperglycaemia.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900024</infon><location offset="60" length="9"/><text>leukaemia</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900115</infon><location offset="74" length="14"/><text>abdominal pain</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900116</infon><location offset="93" length="8"/><text>vomiting</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900113</infon><location offset="126" length="9"/><text>asparvase</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900070</infon><location offset="155" length="18"/><text>acute pancreatitis</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900114</infon><location offset="175" length="10"/><text>Prednavone</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900908</infon><location offset="220" length="8"/><text>pancreas</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900117</infon><location offset="247" length="14"/><text>hyperglycaemia</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900113</infon><infon key="Disease">D9900070</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900114</infon><infon key="Disease">D9900117</infon></relation>
</document>
<document>
<id>910000024</id>
<passage><offset>0</offset><text>Lung fibrosis in hamsters given bleovacin.</text>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900118</infon><location offset="0" length="13"/><text>Lung fibrosis</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900119</infon><location offset="32" length="9"/><text>bleovacin</text></annotation>
</passage>
<passage><offset>43</offset><text>Intratracheal bleovacin caused pneumonitis within a week and pulmonary fibrosis within a month, as measured by hydroxyproline. Taurine in the drinking water reduced the fibrosis and the loss of weight.</text>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900119</infon><location offset="57" length="9"/><text>bleovacin</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900120</infon><location offset="74" length="11"/><text>pneumonitis</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900121</infon><location offset="154" length="14"/><text>hydroxyproline</text></annotation>
<annotation><infon key="type">Chemical</infon><infon key="MESH">C9900122</infon><location offset="170" length="7"/><text>Taurine</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900118</infon><location offset="212" length="8"/><text>fibrosis</text></annotation>
<annotation><infon key="type">Disease</infon><infon key="MESH">D9900123</infon><location offset="229" length="14"/><text>loss of weight</text></annotation>
</passage>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900119</infon><infon key="Disease">D9900118</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900119</infon><infon key="Disease">D9900120</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900119</infon><infon key="Disease">D9900123</infon></relation>
<relation><infon key="relation">CID</infon><infon key="Chemical">C9900122</infon><infon key="Disease">D9900123</infon></relation>
</document>
</collection>
